"""Kaoju: from a research idea and classical Chinese books to a cited manuscript."""
