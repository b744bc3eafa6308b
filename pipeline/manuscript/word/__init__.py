"""Take in what was done in a word processor, and show what changed between two versions."""
