"""A small regression library, in which every model is used in the same way."""
