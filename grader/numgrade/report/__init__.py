"""Results and grades as text, HTML and CSV.

`account`, `progress`, `marking` and `tally` decide what to say. The rest only lay that out.
"""
