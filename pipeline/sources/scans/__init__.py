"""Scanned pages: opening images, recognising them, and putting their lines in order."""
