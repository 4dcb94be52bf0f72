"""Draws the synthetic survey again. Students never get this file: it holds the true surface."""

from pathlib import Path

import numpy as np

SEED, SAMPLES = 3, 90

rng = np.random.default_rng(SEED)
east, north = rng.uniform(0, 10, size=(2, SAMPLES)).round(2)
basin = 9 * np.exp(-((east - 3) ** 2 + (north - 6) ** 2) / 6)
depth = 6 + basin + 2 * np.sin(0.8 * east) + rng.normal(scale=0.6, size=SAMPLES)
np.savetxt(
    Path(__file__).parent / "data/lake.csv",
    np.column_stack([east, north, depth]),
    fmt="%.2f",
    delimiter=",",
    header="east,north,depth",
    comments="",
)
