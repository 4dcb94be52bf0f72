"""Experiments that look into the student's code: why it raises, and which small change mends it.

They need nothing computed ahead, only the public cases and their answers.
"""
