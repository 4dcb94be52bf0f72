# yaml-language-server: $schema={{ schema }}
title: Smoothing a noisy signal
reference: smoothing.py  # the model solution; the starter is made from its docstrings
seed: {{ seed | tojson }}  # keep it private: it draws the hidden inputs

# Inputs are Python expressions. A question or a case may override any of them.
given:
  n: 60
  t: np.linspace(0, 6, n)
  x: 3 + np.sin(t) + rng.normal(scale=0.3, size=n)

questions:
  moving_average:  # called with the inputs that are named as its parameters are
    points: 3
    given: {width: 5}
    public:
      by hand: {x: "np.array([1.0, 3.0, 8.0, 4.0])", width: 2, expect: [2.0, 5.5, 6.0]}
      noisy wave: {}
    hidden:
      width one: {width: 1}
      one window: {n: 7, width: 7}
      long signal: {n: 500, width: 24}
    mistakes:
      - like: moving_average(x, width) * width
        hint: Each window is summed but never divided by its width.
      - file: mistakes/padded_ends.py
        hint: Use only the windows that lie wholly inside the signal.

  exponential_smooth:
    points: 4
    given: {alpha: 0.2}
    public:
      noisy wave: {}
    hidden:
      no smoothing: {alpha: 1.0}
      heavy smoothing: {n: 200, alpha: 0.03}
      far from zero: {x: x + 1000}
    plot: {case: noisy wave, x: t, data: [t, x]}
    mistakes:
      - like: exponential_smooth(x, 1 - alpha)
        hint: alpha weighs the new sample, and 1 - alpha the value before it.
      - file: mistakes/starts_at_zero.py
        hint: The smoothed signal starts at the first sample, not at zero.

  residual_rms:
    points: 3
    given: {alpha: 0.3}
    builds_on: [exponential_smooth]  # a slip in that one is not charged again here
    public:
      noisy wave: {}
    hidden:
      short signal: {n: 5}
      heavy smoothing: {n: 200, alpha: 0.05}
    mistakes:
      - like: residual_rms(x, alpha) ** 2
        hint: That is the mean square; its square root is still to be taken.

written:
  choosing_alpha:
    points: 2
    prompt: What do you gain, and what do you lose, by making alpha smaller?
    rubric:
      - {points: 1, text: More of the noise is averaged away}
      - {points: 1, text: The smoothed signal lags further behind real changes}
