"""Loops and lists, without NumPy."""


def mean(values):
    return sum(values) / len(values)


def eliminate(rows):
    """Solve a positive definite system whose last column is the right-hand side."""
    for i in range(len(rows)):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for k in range(len(rows)):
            if k != i:
                rows[k] = [a - rows[k][i] * p for a, p in zip(rows[k], rows[i], strict=True)]
    return [row[-1] for row in rows]


def fit(points, degree):
    rows = []
    for j in range(degree + 1):
        left = [sum(x ** (j + k) for x, _ in points) for k in range(degree + 1)]
        rows.append([*left, sum(x**j * y for x, y in points)])
    return eliminate(rows)


def mse(w, points):
    return mean([(sum(w[j] * x**j for j in range(len(w))) - y) ** 2 for x, y in points])


def kfold_indices(n, k):
    folds, start = [], 0
    for i in range(k):
        length = n // k + 1 if i < n % k else n // k
        folds.append(list(range(start, start + length)))
        start += length
    return folds


def cross_validate(x, y, degree, k):
    errors = []
    for fold in kfold_indices(len(x), k):
        train = [(x[i], y[i]) for i in range(len(x)) if i not in fold]
        errors.append(mse(fit(train, degree), [(x[i], y[i]) for i in fold]))
    return mean(errors)


def select_degree(x, y, degrees, k):
    best, least = None, float("inf")
    for degree in degrees:
        error = cross_validate(x, y, degree, k)
        if error < least:
            best, least = degree, error
    return best


def learning_curve(x, y, x_test, y_test, degree, sizes):
    train, test = list(zip(x, y, strict=True)), list(zip(x_test, y_test, strict=True))
    train_mse, test_mse = [], []
    for m in sizes:
        w = fit(train[:m], degree)
        train_mse.append(mse(w, train[:m]))
        test_mse.append(mse(w, test))
    return [train_mse, test_mse]


def bias_variance(predictions, f_true, noise_var):
    biases, variances = [], []
    for point, truth in enumerate(f_true):
        guesses = [model[point] for model in predictions]
        centre = mean(guesses)
        biases.append((centre - truth) ** 2)
        variances.append(mean([(guess - centre) ** 2 for guess in guesses]))
    return mean(biases), mean(variances), mean(biases) + mean(variances) + noise_var
