"""The code that runs inside a sandbox.

A warm parent (`parent`) is a fresh interpreter with a scrubbed environment that has imported NumPy.
It never holds a program, an input or an expected value. For each program it forks a child, which
builds its `walls`, then loads the program and evaluates calls (`server`). Where fork is unsafe, a
new interpreter does the child's part.

Once a program's first statement has run, nothing here can be trusted: the program may replace any
of it. All that it can gain is to send values of its choice, which `return` does too.
"""
