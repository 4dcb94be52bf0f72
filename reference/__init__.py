"""The model solutions of the bundled course, which are also a small regression library.

Each public module holds the methods of one assignment. The private modules check input and guard
against rounding. docs/methods.md states the rules that they all share.
"""
