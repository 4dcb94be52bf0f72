"""Grades one submission against a suite. Every command that grades goes through here."""
