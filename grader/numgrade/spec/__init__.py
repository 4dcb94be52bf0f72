"""assignment.yaml: its types, and a strict reader that knows each value's line."""
