"""`grade review`: a local page for reading submissions and marking them."""
