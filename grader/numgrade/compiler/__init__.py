"""Runs an assignment's expressions, reference and mistakes, once, to make its suite."""
