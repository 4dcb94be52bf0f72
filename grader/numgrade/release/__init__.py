"""The zip that students are given: the handout, the starter and a wheel of the grader."""
