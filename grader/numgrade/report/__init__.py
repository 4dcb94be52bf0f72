"""Records, laid out for people.

`account`, `progress` and `marking` decide what to say. The other modules only lay that out.
"""
