"""Finds out what is wrong with a function by calling it on changed copies of public inputs.

`prepare` asks the reference what it needs to know when the suite is compiled, and `investigate`
asks the student's code when a question fails. Both are handed a function that makes the calls, so
nothing here starts a process. A finding is reported only if it holds on two inputs.
"""
