"""Books in; fragments, locators and book records out."""
