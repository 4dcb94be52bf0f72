"""A data-analysis notebook: nine variables and six plots, on a year of made-up bicycle rentals."""

import numpy as np
import pandas as pd

from benchmarks.work import Question, Work

_OPENING = """import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
from scipy import stats

raw = pd.read_csv("rentals.csv", parse_dates=["time"])
print(raw.describe())
rides = raw.dropna().copy()
rides["hour"] = rides["time"].dt.hour
rides["weekend"] = rides["time"].dt.dayofweek >= 5
rides.head()
"""
_BOOTSTRAP = """rng = np.random.default_rng(7)
counts = rides["count"].to_numpy()
means = []
for _ in range(200):
    means.append(rng.choice(counts, len(counts)).mean())
"""
_DESIGN = 'A = np.column_stack([np.ones(len(rides)), rides[["temp", "wind"]]])\n'
_GROUPS = """wet = rides.loc[rides["weather"] == "rain", "count"]
dry = rides.loc[rides["weather"] == "clear", "count"]
"""
_QUESTIONS = (
    Question(
        "missing_share",
        (),
        ("result = raw.isna().any(axis=1).mean()", "result = 1 - len(rides) / len(raw)"),
        "result = raw.isna().mean().mean()",
        then='plt.hist(rides["count"], bins=40)\nplt.xlabel("Rentals in an hour")\nplt.show()',
    ),
    Question(
        "by_hour",
        (),
        (
            'result = rides.groupby("hour")["count"].mean()',
            'result = rides.groupby("hour").agg({"count": "mean"})["count"]',
        ),
        'result = rides.groupby("hour")["count"].median()',
        then='by_hour.plot(kind="bar", title="Mean rentals by hour")\nplt.show()',
    ),
    Question(
        "table",
        (),
        (
            'result = rides.pivot_table("count", "hour", "weather")',
            'result = rides.groupby(["hour", "weather"])["count"].mean().unstack()',
        ),
        'result = rides.pivot_table("count", "hour", "weather", aggfunc="sum")',
        then="fig, ax = plt.subplots(figsize=(8, 4))\nfor kind in table.columns:\n"
        "    ax.plot(table.index, table[kind], label=kind)\nax.legend()\nplt.show()",
    ),
    Question(
        "busiest_days",
        (),
        (
            'result = rides.resample("D", on="time")["count"].sum().nlargest(5).to_numpy()',
            'daily = rides.groupby(rides["time"].dt.date)["count"].sum()\n'
            "result = daily.sort_values(ascending=False).head().to_numpy()",
        ),
        'result = rides["count"].nlargest(5).to_numpy()',
        then="print(busiest_days)",
    ),
    Question(
        "correlation",
        (),
        (
            'result = rides["temp"].corr(rides["count"])',
            'result = np.mean(stats.zscore(rides["temp"]) * stats.zscore(rides["count"]))',
        ),
        'result = rides["temp"].cov(rides["count"])',
        then='plt.figure()\nplt.scatter(rides["temp"], rides["count"], s=3, alpha=0.3)\n'
        'plt.title(f"r = {correlation:.2f}")\nplt.show()',
    ),
    Question(
        "weights",
        (),
        (
            _DESIGN + 'result = np.linalg.lstsq(A, rides["count"], rcond=None)[0]',
            _DESIGN + 'result = np.linalg.solve(A.T @ A, A.T @ rides["count"].to_numpy())',
        ),
        _DESIGN + 'result = np.linalg.lstsq(A, np.log1p(rides["count"]), rcond=None)[0]',
        then="fitted = A @ weights\nfig, (left, right) = plt.subplots(1, 2)\n"
        'left.scatter(fitted, rides["count"] - fitted, s=3)\n'
        'right.hist(rides["count"] - fitted, bins=30)\nfig.tight_layout()\nplt.show()',
    ),
    Question(
        "t_statistic",
        (),
        (
            _GROUPS + "result = stats.ttest_ind(dry, wet, equal_var=False).statistic",
            _GROUPS + "result = (dry.mean() - wet.mean()) / np.hypot(dry.sem(), wet.sem())",
        ),
        _GROUPS + "result = stats.ttest_ind(dry, wet).statistic",
    ),
    Question(
        "interval",
        (),
        (
            _BOOTSTRAP + "result = np.percentile(means, [2.5, 97.5])",
            _BOOTSTRAP + "result = np.quantile(np.array(means), [0.025, 0.975])",
        ),
        _BOOTSTRAP + "result = np.percentile(means, [5, 95])",
        then='plt.hist(means, bins=20)\nfor end in interval:\n    plt.axvline(end, color="red")',
    ),
    Question(
        "weekend_gap",
        (),
        (
            'result = rides.groupby("weekend")["count"].mean().diff().iloc[-1]',
            'result = rides["count"][rides.weekend].mean() - rides["count"][~rides.weekend].mean()',
        ),
        'result = rides.groupby("weekend")["count"].sum().diff().iloc[-1]',
    ),
)


def _rentals() -> str:
    rng, time = np.random.default_rng(0), pd.date_range("2025-01-01", periods=8760, freq="h")
    temp = 12 - 10 * np.cos(time.dayofyear / 58) + rng.normal(0, 3, len(time))
    weather = rng.choice(["clear", "cloud", "rain"], len(time), p=[0.6, 0.3, 0.1])
    wind = np.where(rng.random(len(time)) < 0.03, np.nan, rng.gamma(4, 3, len(time)))
    rate = np.exp(3.5 + 0.04 * temp + np.sin(time.hour / 7.5) - 0.7 * (weather == "rain"))
    columns = {"time": time, "temp": temp, "wind": wind, "weather": weather}
    table = pd.DataFrame(columns | {"count": rng.poisson(rate)})
    return str(table.to_csv(index=False, float_format="%.1f"))


RENTALS = Work("rentals", _OPENING, _QUESTIONS, ({},), data={"rentals.csv": _rentals})
