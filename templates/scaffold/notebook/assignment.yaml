# yaml-language-server: $schema={{ schema }}
title: A cooling cup of tea
reference: cooling.ipynb  # the model solution; students get it without its marked parts
seed: {{ seed | tojson }}  # keep it private: it draws the hidden inputs

questions:
  # A question that is named after a variable reads it. A public case would give the value away,
  # so the only case is hidden, and students get a check of its form.
  log_excess:
    points: 2
    hidden: {value: {}}
    mistakes:  # these may use the notebook's variables
      - like: np.log10(celsius - ROOM)
        hint: The law has e as its base, so take the natural logarithm.
      - like: np.log(celsius)
        hint: It is the excess over room temperature that decays, not the temperature itself.

  rate:
    points: 3
    builds_on: [log_excess]  # a slip in that one is not charged again here
    hidden: {value: {}}
    mistakes:
      - like: -rate
        hint: That is the slope of the line. Compare its sign with the exponent's.

  minutes_until:  # a function is called, so it can have public cases
    points: 3
    given: {target: 60.0, start: "rng.uniform(80, 95)", k: "rng.uniform(0.02, 0.08)"}
    public:
      one half-life: {target: 53.0, start: 85.0, k: np.log(2) / 10, expect: 10.0}
    hidden:
      drinkable: {}
      nearly cold: {target: 22.5}
    mistakes:
      - like: np.log(start / target) / k
        hint: The tea cools towards the room's temperature, not towards zero.

  hotter:
    points: 1
    choices: [A, B, C]  # "b" and "(B)" then count as B
    hidden: {value: {}}

written:
  noisy_readings:  # answered in the Markdown cell that bears this name
    points: 2
    prompt: Which readings have the largest error in `log_excess`, and why?
    rubric:
      - {points: 1, text: The last ones}
      - {points: 1, text: The same error is a larger share of a small excess}
