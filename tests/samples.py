"""A two-question assignment that is small enough to reason about."""

CENTRE = "def centre(x):\n    return x - np.mean(x)\n"
SPREAD = "def spread(x):\n    return np.sqrt(np.mean(centre(x) ** 2))\n"
OWN_SPREAD = "def spread(x):\n    return np.std(x)\n"
RIGHT = f"import numpy as np\n{CENTRE}{OWN_SPREAD}"
MARKER = "86753"
"""Only a hidden input holds these digits."""

SPEC = f"""\
title: Moments
reference: moments.py
seed: 1
limits: {{time: 0.5, memory: 200}}
given:
  n: 5
  x: rng.normal(loc=3, size=n)
questions:
  centre:
    points: 4
    public:
      short: {{}}
      longer: {{n: 9}}
    hidden:
      secret name: {{x: "np.array([{MARKER}.0, 1.5, 4.0])"}}
      long: {{n: 30}}
    mistakes:
      - like: x - np.median(x)
        hint: The median is not the mean.
  spread:
    points: 6
    builds_on: [centre]
    public:
      short: {{}}
    hidden:
      medium: {{n: 12}}
      long: {{n: 30}}
"""
FILES = {"assignment.yaml": SPEC, "moments.py": f"import numpy as np\n{CENTRE}{SPREAD}"}


def with_centre(body, spread=OWN_SPREAD):
    """A submission whose `centre` has this body."""
    lines = "".join(f"    {line}\n" for line in body.strip("\n").splitlines())
    return f"import numpy as np, os, sys\ndef centre(x):\n{lines}{spread}"


def one_question(reference, question, **files):
    """The files of an assignment whose only question, `f`, is these YAML lines."""
    lines = "".join(f"    {line}\n" for line in question.strip("\n").splitlines())
    spec = f"title: T\nreference: work.py\nseed: 1\nquestions:\n  f:\n    points: 4\n{lines}"
    return {"assignment.yaml": spec, "work.py": f"import numpy as np\n{reference}\n", **files}
