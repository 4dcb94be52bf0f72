"""What a `measure` earns, and how its thresholds are told. Reports use it without NumPy."""

from numgrade.records.suite import Check


def credit(check: Check, figure: float) -> float:
    """The share of the case's points for the best rung that the figure reaches."""
    reached = (
        share
        for threshold, share in check.rungs
        if (figure <= threshold if check.at_most else figure >= threshold)
    )
    return max(reached, default=0.0)


def target(check: Check) -> str:
    """Such as "at least 0.9 (0.8 for 50% of the marks)"."""
    *lower, (best, _) = check.rungs
    steps = [f"{_plain(threshold)} for {share:.0%} of the marks" for threshold, share in lower]
    ladder = f" ({', '.join(reversed(steps))})" if steps else ""
    return f"at {'most' if check.at_most else 'least'} {_plain(best)}{ladder}"


def figure_text(check: Check, figure: float) -> str:
    """With enough digits that a miss does not look like its threshold."""
    thresholds = [threshold for threshold, _ in check.rungs if threshold != figure]
    apart = (d for d in (4, 8) if all(f"{figure:.{d}g}" != f"{t:.{d}g}" for t in thresholds))
    return f"{figure:.{next(apart, 17)}g}"


def requirement(check: Check) -> str:
    """What a case shows in place of an expected value."""
    lines = [f"any value for which {text}" for text in check.musts[:1]]
    lines += [f"and {text}" for text in check.musts[1:]]
    if check.measure:
        lines.append(
            f"{'and' if lines else 'any value for which'} {check.measure} is {target(check)}"
        )
    return "\n".join(lines)


def _plain(threshold: float) -> str:
    return f"{threshold:.12g}"
