import numpy as np
import pandas as pd

counted = pd.read_csv("data/records.csv").dropna()
sets = {"train": counted[counted.day <= 30], "validation": counted[counted.day > 30]}
errors = pd.DataFrame(index=pd.RangeIndex(1, 7, name="degree"))
for name, rows in sets.items():
    x, y = rows.temperature, rows.hires
    errors[name] = [np.std(np.polyval(np.polyfit(x, y, d), x) - y) for d in errors.index]
