"""The plain data that crosses the sandbox's wall, in both directions."""
