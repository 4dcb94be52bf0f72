"""Finds the pairs of submissions that are more alike than the class explains.

`works` gathers each submission's code. `flow` follows that code, without running it, to a `graph`
of the values it computes, in which `spellings` and `loops` give one value to many ways of writing
it. `traits` cuts the graph and the text into small hashed pieces. `ranking` weighs each piece by
its rarity and scores the pairs, and `evidence` marks the lines that a pair shares.
"""
