"""From what a student handed in to a program that a sandbox can load. Nothing here runs it."""
