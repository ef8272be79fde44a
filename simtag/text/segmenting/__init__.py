"""Finding the words of text in which spaces do not tell them."""
