"""Pure functions of a suite and returned values: compare, diagnose, score, redact."""
