"""A paper in the form of a journal article: one argument, written whole and read whole."""
