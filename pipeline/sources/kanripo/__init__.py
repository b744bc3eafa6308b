"""The Kanseki Repository: its catalogue and its mandoku text files."""
