# yaml-language-server: $schema={{ schema }}
title: A root-finding package
# Students get this folder without its marked parts. The files that have markers are theirs to
# edit, and your copies of the others are used.
reference: solution
seed: {{ seed | tojson }}  # keep it private: it draws the hidden inputs

# Inputs are Python expressions. A question or a case may override any of them.
given:
  f: "lambda x: x**3 - 2"
  x: rng.uniform(2, 3)

questions:
  central_difference:  # a name that only one module defines needs no module before it
    points: 4
    given: {h: 0.1}
    public:
      by hand: {x: 2.0, h: 1.0, expect: 13.0}
    hidden:
      cubic: {}
      sine: {f: np.sin, h: 0.02}
    mistakes:
      - like: (f(x + h) - f(x)) / h
        hint: That is a forward difference. Step to both sides of x.
      - like: 2 * central_difference(f, x, h)
        hint: How far apart are x - h and x + h?

  step:
    points: 6
    call: Newton(f).step(x)
    builds_on: [central_difference]  # a slip in that one is not charged again here
    public:
      by hand: {f: "lambda x: x**2 - 2", x: 1.0, expect: 1.5}
    hidden:
      cubic: {}
      three steps: {call: "Newton(f).solve(x, steps=3)"}
    mistakes:
      - file: mistakes/uphill.py
        hint: Your step moves away from the root. Check its sign.

written:
  flat_start:  # students get answers.py for this
    points: 2
    prompt: What happens if Newton's method starts where $f$ is nearly flat, and why?
    rubric:
      - {points: 1, text: The next guess lands far away}
      - {points: 1, text: The step divides by a slope that is close to zero}
