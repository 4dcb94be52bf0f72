"""Classes made of real beginners' solutions, from the data set of the Refactory project."""

import ast
import random
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

EXERCISES = 5
Class = tuple[dict[str, str], set[frozenset[str]]]
"""Each student's file, and the pairs in which one copied the other."""


@cache
def solutions(data: Path, exercise: int, kind: str = "correct") -> list[str]:
    """The distinct answers of a kind, without the test calls that the data set adds to some."""
    found = {}
    for path in sorted(data.glob(f"question_{exercise}/code/{kind}/*.py")):
        text = path.read_text(encoding="utf-8")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            kept = [n for n in ast.parse(text).body if isinstance(n, ast.FunctionDef)]
        source = "\n\n".join(ast.get_source_segment(text, node) or "" for node in kept)
        found["".join(map(ast.dump, kept))] = source + "\n"
    return list(found.values())


def simulated(
    data: Path,
    seed: int,
    disguise: Callable[[str, random.Random], str],
    students: int = 200,
    copies: int = 30,
    copied: int = EXERCISES,
    wrong: int = 0,
) -> Class:
    """Each student has one solution to each exercise. A copier takes `copied` of another's.

    `wrong` of the solutions to each exercise fail its tests.
    """
    rng = random.Random(seed)
    columns = []
    for exercise in range(1, EXERCISES + 1):
        pool = solutions(data, exercise)
        columns.append(rng.sample(pool * -(-(students + copies) // len(pool)), students + copies))
        if wrong:
            failing = rng.sample(solutions(data, exercise, "wrong"), wrong)
            for place, text in zip(rng.sample(range(students), wrong), failing, strict=True):
                columns[-1][place] = text
    rows = list(zip(*columns, strict=True))
    names = [f"s{number:04}" for number in rng.sample(range(10_000), len(rows))]
    files = {name: "\n".join(row) for name, row in zip(names, rows, strict=True)}
    pairs = set()
    for copier, source in enumerate(rng.sample(range(students), copies), students):
        taken = rng.sample(range(EXERCISES), copied)
        own = [text for index, text in enumerate(rows[copier]) if index not in taken]
        hidden = disguise("\n".join(rows[source][index] for index in sorted(taken)), rng)
        files[names[copier]] = "\n".join([hidden, *own])
        pairs.add(frozenset((names[copier], names[source])))
    return files, pairs
