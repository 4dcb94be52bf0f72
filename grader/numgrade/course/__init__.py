"""A term: several graded assignments, with weights, dropped scores, excuses and slip days."""
