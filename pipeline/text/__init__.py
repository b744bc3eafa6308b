"""Han characters, folding and alignment. Knows nothing of projects or models."""
