"""Reads a script or a notebook into statements, losing as little as it can to a syntax error."""
