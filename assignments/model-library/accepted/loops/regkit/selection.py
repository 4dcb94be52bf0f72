def cross_validate(model, X, y, k):
    errors = []
    for fold in range(k):
        train = [i for i in range(len(y)) if i % k != fold]
        test = [i for i in range(len(y)) if i % k == fold]
        copy = model.unfitted()
        copy.fit(X[train], y[train])
        guesses = copy.predict(X[test])
        errors.append(sum((guesses[j] - y[i]) ** 2 for j, i in enumerate(test)) / len(test))
    return errors
