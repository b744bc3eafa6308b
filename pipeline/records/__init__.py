"""Rules and cases: find them in the final corpus, file them under lasting ids, check and list them."""
