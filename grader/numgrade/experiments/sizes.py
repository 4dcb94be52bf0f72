"""Whether an exception goes away at another size of input: a sign of a fixed or a mixed-up size."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from numgrade.experiments.bench import Bench, Run
from numgrade.experiments.edits import Edit
from numgrade.experiments.inputs import Dimension, Values, is_float
from numgrade.experiments.variations import factors
from numgrade.records.result import Finding

_ABOUT_SIZES = re.compile(r"shape|broadcast|out of bounds|out of range|dimension|size of|length")
_MOST_SIZE = 200


def harmless_sizes(bench: Bench, run: Run, message: str) -> Iterator[Finding]:
    """`message` is the exception that the first probe raised."""
    edits = list(_edits(bench, message)) if _ABOUT_SIZES.search(message) else []
    for sample in bench.samples:
        outcomes = sample.outcomes(run, edits) if edits else []
        edits = [edit for edit, one in zip(edits, outcomes, strict=True) if one and one.value]
    if edits:
        yield Finding("form", f"It raises nothing when {edits[0].words}")


def _edits(bench: Bench, message: str) -> Iterator[Edit]:
    dimensions = bench.dimensions[:3]
    present = {d.size(bench.samples[0].values) + step for d in dimensions for step in (-1, 0, 1)}
    numbers = dict.fromkeys(map(int, re.findall(r"\b\d{1,3}\b", message)))
    strange = [number for number in numbers if 2 < number <= _MOST_SIZE and number not in present]
    for number, dimension, less in itertools.product(strange[:2], dimensions, (0, 1)):
        size = number - less  # the code may add a column of ones first
        words = f"`{dimension.name}` has {size} {dimension.unit}s. Is a size written into the code?"
        yield _resized(dimension, size, words)
    for a, b in itertools.combinations(dimensions, 2):
        theirs = f"{b.unit}s" if a.name == b.name else f"`{b.name}` has {b.unit}s"
        words = f"`{a.name}` has as many {a.unit}s as {theirs}. Check the axes that meet."
        yield _resized(a, b, words)


def _resized(dimension: Dimension, like: int | Dimension, words: str) -> Edit:
    def make(values: Values) -> Values:
        size = like if isinstance(like, int) else like.size(values)
        new = dimension.taken(values, np.arange(size) % dimension.size(values))
        # Repeated columns would make any fit singular.
        return {
            name: (v * factors(v.shape)).astype(v.dtype) if is_float(v) and (v % 1).any() else v
            for name, v in new.items()
        }

    return Edit(words, make)
