"""A made-up class, to show what grading looks like."""
