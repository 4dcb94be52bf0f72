"""What can be known of code without running it: its imports, its names and what they reach."""
