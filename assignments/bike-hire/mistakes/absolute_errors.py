import numpy as np
import pandas as pd

counted = pd.read_csv("data/records.csv").dropna()
early, late = counted[counted.day <= 30], counted[counted.day > 30]
errors = pd.DataFrame(index=pd.RangeIndex(1, 7, name="degree"))
fits = [np.polyfit(early.temperature, early.hires, d) for d in errors.index]
for name, rows in {"train": early, "validation": late}.items():
    errors[name] = [np.abs(np.polyval(b, rows.temperature) - rows.hires).mean() for b in fits]
