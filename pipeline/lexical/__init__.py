"""Recognise a theme by its words and characters, with no model."""
