"""The grader's side of the sandbox: starts processes, watches them and talks to them.

`Sandbox` starts a `Child` in a scratch folder; a `Runner` loads a program in one and makes calls,
starting another when it dies; a `Meter` holds each call to its limits from outside.
"""
