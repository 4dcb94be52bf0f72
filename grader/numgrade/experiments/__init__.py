"""Finds out what is wrong with a function, by calling it with its inputs or its code changed.

`prepare` asks the reference what it needs to know when the suite is compiled, and `investigate`
asks the student's code when a question fails. Both are handed functions that make the calls, so
nothing here starts a process. Only public inputs are used, and a pattern has to hold on two.
"""
