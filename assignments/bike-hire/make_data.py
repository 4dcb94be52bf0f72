"""Draws the synthetic records again. Students never get this file: it holds the true model.

For a course for credit, change SEED, run it, and run `grade verify`.
"""

from pathlib import Path

import numpy as np
import pandas as pd

SEED = 12
RECORDED, AHEAD, UNCOUNTED = 180, 60, 11
WEEK = np.array(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])

rng = np.random.default_rng(SEED)
count = RECORDED + AHEAD
day = np.arange(count)
temperature = rng.uniform(2, 34, count).round(1)
rain = (rng.exponential(4, count) * (rng.random(count) < 0.4)).round(1)
usual = 900 - 1.1 * (temperature - 22) ** 2 - 16 * rain + 130 * (day % 7 >= 5)
table = pd.DataFrame(
    {
        "day": day + 1,
        "weekday": WEEK[day % 7],
        "temperature": temperature,
        "rain": rain,
        "hires": pd.array(rng.normal(usual, 25).round(), dtype="Int64"),
    }
)
table.loc[rng.choice(RECORDED, UNCOUNTED, replace=False), "hires"] = pd.NA

here = Path(__file__).parent
table[:RECORDED].to_csv(here / "data/records.csv", index=False)
table[RECORDED:].drop(columns="hires").to_csv(here / "data/ahead.csv", index=False)
table[RECORDED:].hires.to_csv(here / "actual.csv", index=False)
