"""Measurements on real books. Each prints its figures and fails if it misses its target."""
