"""The one door to models: a role and a question go in, a validated reply comes out."""
