"""Turns the files that were handed in into a program, without running any of them."""
