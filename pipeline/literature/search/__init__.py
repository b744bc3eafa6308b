"""Search OpenAlex and Crossref for modern works, screen their records, and fetch the open texts."""
