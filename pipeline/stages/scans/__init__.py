"""Scans: recognise each page, route its hard lines to the corrector, and cut it into fragments."""
