"""Questions about a build: what is stale, where a file came from, and whether all of it holds."""
