"""The answer key of the bundled course, which is also a small regression library.

Each public module holds the formulas of one assignment as they are taught. The private modules hold
the input checks and the numerical care. docs/methods.md states the rules that they all share.
"""
