title: Signals
reference: signals.py
seed: 1234
forbid: [np.fft, scipy.fft]
given:
  n: 8
  x: rng.normal(size=n)
questions:
  sample:
    points: 2
    given: {f: np.sin, rate: 4}
    public: {a sine: {}}
    hidden: {a ramp: {f: "lambda t: 2 * t", n: 3}}
  dft:
    points: 3
    public: {noise: {}}
    hidden: {odd length: {n: 7}}
    mistakes:
      - like: np.conj(dft(x))
        hint: "The exponent is **negative**: $e^{-2\\pi i kn/N}$. See [the notes](https://example.org/dft)."
  power:
    points: 3
    builds_on: [dft]
    public: {noise: {}, parseval: {test: checks.py::test_parseval}}
    hidden: {long: {n: 64}}
  Smoother:
    points: 4
    given: {alpha: 0.3, tide: "np.loadtxt('data/tide.csv', delimiter=',', skiprows=1)", x: "tide[:, 1]"}
    compare: [run(x), level]
    public: {tide: {}, bad alpha: {alpha: 2, raises: ValueError}}
    hidden: {no smoothing: {alpha: 1}}
    plot: {case: tide, x: "tide[:, 0]", y: run(x), data: ["tide[:, 0]", x]}
written:
  aliasing:
    points: 2
    prompt: |
      Why does a tone above $f_s/2$ appear *lower*? Mention:

      - the sampling rate
      - `sample`
    rubric:
      - {points: 1, text: Names the Nyquist limit $f_s/2$}
      - {points: 1, text: Explains folding}
