"""Rules and cases: their schema, what is extracted for them, and the tree that they lie in."""
