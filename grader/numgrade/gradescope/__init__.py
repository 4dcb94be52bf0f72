"""The autograder zip for Gradescope, what runs there, and the results that it writes."""
