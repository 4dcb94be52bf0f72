"""How many disguised copies `grade similar` and its peers find among real solutions."""
