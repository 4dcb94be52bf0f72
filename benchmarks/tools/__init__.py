"""One module for each tool. Its functions set the tool up, time it and check its scores."""
