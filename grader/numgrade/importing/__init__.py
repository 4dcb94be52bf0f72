"""Turns an Otter or nbgrader notebook into an ordinary assignment folder.

`otter` and `nbgrader` read a notebook into a `Master`. Each of its tests is rewritten as a pytest
function (`functions`) and, if it only compares values, as cases with a call (`comparisons`).
`trial` runs both on the solution, and `run` writes the best form that `grade verify` would accept.
"""
