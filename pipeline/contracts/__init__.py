"""The model of every file that Kaoju reads or writes, with its reader and writer."""
