title: A small regression library
reference: solution
seed: 718264905317748209156630472185
requirements: [matplotlib]
forbid: [sklearn, statsmodels]

given:
  n: 12
  m: 5
  c: 4
  d: 2
  X: rng.uniform(-2, 2, size=(n, d))
  y: 5 + np.sin(2 * X[:, 0]) + rng.normal(scale=0.3, size=n)
  X_new: rng.uniform(-2, 2, size=(m, d))
  Z: rng.uniform(-2, 2, size=(c, d))
  width: 1.3
  lam: 0.4

questions:
  squared_distances:
    points: 3
    forbid: [for, while, map, scipy.spatial, np.vectorize, np.apply_along_axis]
    prompt: |
      `A` and `B` have any number of rows and features from one up, and may have the same shape.
    given: {A: X_new, B: X}
    public:
      worked example:
        A: np.array([[0.0, 0.0], [1.0, 2.0]])
        B: np.array([[3.0, 4.0], [1.0, 2.0], [-1.0, 0.0]])
        expect: np.array([[25.0, 5.0, 1.0], [8.0, 0.0, 8.0]])
      square: {m: 3, n: 3, d: 3}
      one row and one feature: {m: 1, n: 4, d: 1, weight: 0}
      one row in B: {m: 3, n: 1, weight: 0}
    hidden:
      many features: {m: 20, n: 30, d: 9}
      square: {m: 4, n: 4, d: 4}
      one feature: {d: 1}
      one row: {n: 1}
    mistakes:
      - like: np.sqrt(squared_distances(A, B))
        hint: These are the distances themselves. The function's name asks for their squares.
      - like: squared_distances(B, A)
        hint: Your rows belong to B and your columns to A. Which array gets the new axis where?
      - like: np.sum(A[:, None] - B, axis=2) ** 2
        hint: You add the differences and then square, so they can cancel. Which should come first?
      - like: squared_distances(A, B) / A.shape[1]
        hint: You average over the features. A squared distance is their sum.
      - like: squared_distances(A, B) + A @ B.T
        hint: Your cross term is half as large as it should be. Expand the square again.
      - like: squared_distances(A, -B)
        hint: Your result is not zero for two equal rows. Check the sign between them.

  design:
    points: 3
    call: RadialRidge(Z, width, lam).design(X)
    builds_on: [squared_distances]
    prompt: |
      The method of `RadialRidge`. It is called before `fit`, so it can use only the settings.
    public:
      worked example:
        Z: np.array([[0.0], [2.0]])
        width: 2.0
        X: np.array([[0.0], [4.0]])
        expect: np.exp([[0, 0, -0.5], [0, -2, -0.5]])
      two features: {n: 5, c: 3, width: 0.8}
      one row and one centre: {n: 1, c: 1, weight: 0}
      three features: {n: 5, d: 3, weight: 0}
    hidden:
      many centres: {c: 25, d: 3}
      as many centres as rows: {n: 4, width: 0.7}
      one row: {n: 1}
      wide bumps: {width: 6.0}
    mistakes:
      - like: RadialRidge(Z, width, lam).design(X)[:, 1:]
        hint: These are the bumps alone. Which column lets the model have an intercept?
      - like: np.roll(RadialRidge(Z, width, lam).design(X), -1, axis=1)
        hint: The columns are right but their order is not. Where does this course keep the intercept?
      - like: RadialRidge(Z, width / np.sqrt(2), lam).design(X)
        hint: Your bumps are too narrow. Compare the constant below the line with the formula's.
      - like: RadialRidge(Z, np.sqrt(width), lam).design(X)
        hint: Your bumps are right only for a width of 1. What power of the width is in the formula?
      - file: mistakes/squared_twice.py
        hint: Your bumps have flat tops and steep sides. What does `squared_distances` already do?

  fit:
    points: 4
    call: RadialRidge(Z, width, lam).fit(X, y).coef_
    builds_on: [design]
    prompt: |
      The method of `RadialRidge`. `lam` is positive, and may be fractional or very large.
    public:
      typical: {n: 6, c: 3}
      more centres than rows: {n: 3, c: 5, lam: 2.5}
      large penalty: {n: 6, c: 2, lam: 500.0, weight: 0}
    hidden:
      many rows: {n: 80, c: 9, lam: 0.05}
      more centres than rows: {n: 6, c: 14}
      targets far from zero: {y: y + 300, lam: 3.5}
      large penalty: {lam: 2000.0}
    mistakes:
      - file: mistakes/penalised_intercept.py
        hint: A large lam drags your intercept towards zero. Which coefficients should feel the penalty?
      - file: mistakes/penalty_added_everywhere.py
        hint: lam reaches entries off the diagonal of your matrix. Print what you add to it.
      - like: RadialRidge(Z, width, lam * len(y)).fit(X, y).coef_
        hint: Your penalty grows with the number of rows. Does n appear in the system?
      - like: RadialRidge(Z, width, lam ** 2).fit(X, y).coef_
        hint: Your fit is the one for lam squared. Check what ends up on the diagonal.

  predict:
    points: 2
    call: RadialRidge(Z, width, lam).fit(X, y).predict(X_new)
    builds_on: [design, fit]
    prompt: |
      The method of `RadialRidge`. `X_new` has any number of rows from one up.
    public:
      typical: {n: 6, c: 3, m: 3}
      one new row: {n: 6, c: 3, m: 1, weight: 0}
      three features: {n: 7, d: 3, weight: 0}
    hidden:
      many new rows: {m: 40, c: 7}
      as many new rows as old: {m: 12}
      one new row: {m: 1, d: 3}
    mistakes:
      - file: mistakes/predicts_without_intercept.py
        hint: Every prediction is off by the same amount. Which coefficient has no bump?
      - file: mistakes/terms_not_summed.py
        hint: You return each term of each prediction. What is the difference between `*` and `@`?

  cross_validate:
    points: 4
    call: cross_validate(Constant(), X, y, k)
    builds_on: [predict]
    prompt: |
      `k` need not divide the number of rows. Do not shuffle them.
    given: {k: 3}
    public:
      worked example:
        X: np.zeros((4, 1))
        y: np.array([1.0, 2.0, 3.0, 6.0])
        k: 2
        expect: np.array([5.0, 8.0])
      uneven folds: {n: 7}
      bumps: {call: "cross_validate(RadialRidge(Z, width, lam), X, y, k)", n: 8, c: 2}
      one row in each fold: {n: 4, k: 4, weight: 0}
    hidden:
      uneven folds: {n: 23, k: 5}
      one row in each fold: {n: 6, k: 6}
      bumps: {call: "cross_validate(RadialRidge(Z, width, lam), X, y, k)", n: 30, k: 4}
    mistakes:
      - file: mistakes/folds_in_blocks.py
        hint: Your folds are runs of neighbouring rows. Which fold does row 1 belong to?
      - file: mistakes/fits_on_every_row.py
        hint: Your errors are too small, because each model has seen the rows that it is scored on.
      - file: mistakes/fits_on_the_fold.py
        hint: You fit to the fold and score on the other rows. Which of the two is held out?
      - file: mistakes/folds_averaged.py
        hint: This is the mean over the folds. Return the error on each.

  width_errors:
    points: 2
    builds_on: [cross_validate]
    prompt: The variable in `survey.ipynb`.
    hidden: {value: {}}
    mistakes:
      - like: 5 * np.array(width_errors)
        hint: You add up the errors of the folds. Take their mean.
      - like: "[RadialRidge(centres, w, 0.1).fit(places, depths).error(places, depths) for w in widths]"
        hint: These are training errors. Each model should be scored on rows that it has not seen.

written:
  too_narrow_too_wide:
    points: 2
    prompt: |
      The error is large at both ends of `widths`. Say what the fitted surface looks like at each end,
      and why.
    rubric:
      - {points: 1, text: "Narrow bumps vanish between the centres, which leaves a flat surface with spikes"}
      - {points: 1, text: "Wide bumps are nearly alike, so under the penalty the basin is smoothed away"}
