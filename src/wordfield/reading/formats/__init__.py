"""One module for each format. `_choice` picks among them."""
