"""Grades a class: works out what has changed, spreads it over workers, saves each result."""
