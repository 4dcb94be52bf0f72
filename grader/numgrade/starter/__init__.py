"""Makes the files that a student begins from, out of the reference."""
