"""Between outline and draft, each subsection's argument is put on trial."""
