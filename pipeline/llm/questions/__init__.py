"""What the stages ask, and what counts as an answer. Each question has a file in `prompts/`."""
