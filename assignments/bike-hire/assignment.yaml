title: Forecasting bicycle hires
reference: hires.ipynb
requirements: [pandas, matplotlib, scikit-learn]
private: [actual.csv]

# Each answer is a variable, so a public case would give it away. Students get a check of its form.
questions:
  days:
    points: 2
    hidden: {value: {}}
    mistakes:
      - like: records.assign(weekend=records.weekday.isin(["Sat", "Sun"]))
        hint: The days with no count are still there. Does `dropna` change a frame, or return a new one?
      - like: records.fillna(0).assign(weekend=records.weekday.isin(["Sat", "Sun"]))
        hint: A broken counter does not mean that nobody hired a bicycle. What would those zeros do to a fit?
      - like: days.assign(weekend=days.weekday == "Sat")
        hint: Only one day of each weekend is marked. Print `days.groupby("weekday").weekend.mean()`.
      - like: days.assign(weekend=days.weekday == "Sun")
        hint: Only one day of each weekend is marked. Print `days.groupby("weekday").weekend.mean()`.
      - like: days.assign(weekend=False)
        hint: No day is marked as a weekend. Look at how the file spells the names of the days.

  summary:
    points: 2
    builds_on: [days]
    any_order: true
    hidden: {value: {}}
    mistakes:
      - like: days.groupby("weekend").hires.agg(days="size", mean_hires="sum")
        hint: Your `mean_hires` is a total, so the commoner kind of day looks the busier.
      - like: days.groupby("weekend").hires.agg(days="size", mean_hires="median")
        hint: Your `mean_hires` is the middle value, which is not the mean.
      - like: summary.assign(days=records.groupby(records.weekday.isin(["Sat", "Sun"])).size())
        hint: Your counts include the days on which the counter was broken.

  line:
    points: 2
    builds_on: [days]
    compare: [coef_, intercept_]
    hidden: {value: {}}
    mistakes:
      - like: LinearRegression().fit(days[["hires"]], days.temperature)
        hint: Your line predicts the temperature from the hires. Which comes first in `fit`?
      - like: LinearRegression(fit_intercept=False).fit(days[["temperature"]], days.hires)
        hint: Your line is forced through the origin. Does nobody cycle at 0 degrees?
      - like: LinearRegression().fit(days[["temperature", "rain"]], days.hires)
        hint: Your model has more than one feature. This one should see the temperature alone.

  pattern:
    points: 1
    choices: [A, B, C, D]
    hidden: {value: {}}
    mistakes:
      - like: "'A'"
        hint: Compare the middle of the plot with its two ends. Are the points on the same side of zero?
      - like: "'B'"
        hint: A residual is the hires less the prediction. What does a negative one say of the prediction?
      - like: "'D'"
        hint: With an intercept, the residuals of least squares always have a mean of zero.

  errors:
    points: 4
    builds_on: [days]
    hidden: {value: {}}
    mistakes:
      - like: errors ** 2
        hint: These are mean squared errors. One step is left to bring them back to bicycles.
      - like: errors * np.sqrt([len(train), len(validation)])
        hint: Your errors grow with the number of days, so the two sets cannot be compared.
      - like: errors.rename(columns=dict(train="validation", validation="train"))
        hint: Your two columns have changed places. Which error can never rise with the degree?
      - file: mistakes/refitted_on_validation.py
        hint: Your validation error never rises. Has the curve seen the days that it is scored on?
      - file: mistakes/absolute_errors.py
        hint: You average the sizes of the errors. The RMSE squares them first.

  best_degree:
    points: 1
    builds_on: [errors]
    hidden: {value: {}}
    mistakes:
      - like: errors.train.idxmin()
        hint: That degree fits the training days best. Which column stands for new days?
      - like: errors.validation.argmin()
        hint: That is the position of the best row, counted from 0, and not its degree.
      - like: errors.validation.min()
        hint: That is the lowest error. The question asks which degree has it.

  figure:
    points: 2
    builds_on: [errors]
    parts: {xlabel: {up_to: wording}, ylabel: {up_to: wording}}
    hidden: {value: {}}
    mistakes:
      - like: errors.reset_index(drop=True).plot(xlabel="degree", ylabel="RMSE").figure
        hint: Your lines start at 0, so each point stands above the wrong degree.
      - like: errors.plot(y="validation", ylabel="RMSE").figure
        hint: The training error is missing. It is the gap between the two lines that shows overfitting.

  forecast:
    points: 4
    given:
      actual: pd.read_csv("actual.csv").hires.to_numpy()
    measure: np.sqrt(np.mean((value - actual) ** 2))
    at_most: {120: 0.25, 65: 0.5, 35: 1}
    hidden: {next 60 days: {}}
    mistakes:
      - like: np.full(len(ahead), days.hires.mean())
        hint: You forecast the same number for every day. What do you know of each day ahead?
      - like: line.predict(ahead[["temperature"]])
        hint: This is the straight line, whose residuals showed a curve.
      - like: np.polyval(np.polyfit(days.temperature, days.hires, 2), ahead.temperature)
        hint: Your curve uses the temperature alone. What did `summary` show, and what of the rain?

written:
  why_validate:
    points: 2
    prompt: |
      Why does the training error never rise with the degree, and why is that no reason to choose
      degree 6? Answer in two or three sentences.
    rubric:
      - {points: 1, text: "Each degree includes the polynomials of the one before, so its best fit is at least as close"}
      - {points: 1, text: "The extra terms follow the training days' noise, which new days do not share"}
