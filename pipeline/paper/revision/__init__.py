"""Change a paper by patches, so that what was not questioned stays word for word."""
