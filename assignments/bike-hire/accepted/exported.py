import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

records = pd.read_csv("data/records.csv")
records.insert(0, "weekend", (records.day - 1) % 7 >= 5)
days = records.dropna()

summary = days.pivot_table(index="weekend", values="hires", aggfunc=["count", "mean"])
summary.columns = ["days", "mean_hires"]

line = LinearRegression().fit(days[["temperature"]], days.hires)
pattern = ["C"]

early = (days.day <= 30).to_numpy()
z = (days.temperature - days.temperature.mean()) / days.temperature.std()
y = days.hires.to_numpy()
table = {}
for degree in range(1, 7):
    A = np.vander(z, degree + 1)
    squares = (A @ np.linalg.solve(A[early].T @ A[early], A[early].T @ y[early]) - y) ** 2
    table[degree] = {"train": squares[early].mean(), "validation": squares[~early].mean()}
errors = np.sqrt(pd.DataFrame(table).T.rename_axis("degree"))
best_degree = int(np.argmin(errors.validation)) + 1

figure, ax = plt.subplots()
ax.plot(errors)
ax.legend(errors.columns)
ax.set(xlabel="degree", ylabel="RMSE")

ahead = pd.read_csv("data/ahead.csv")
both = pd.concat([days, ahead])
X = pd.get_dummies(both[["weekday", "temperature", "rain"]]).assign(square=both.temperature**2)
forecast = LinearRegression().fit(X[: len(days)], y).predict(X[len(days) :])[:, None]
