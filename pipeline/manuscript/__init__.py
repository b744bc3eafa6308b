"""Quote, cite, typeset, and check the finished file."""
