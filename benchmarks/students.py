"""A simulated class whose scores are known beforehand."""

import json
import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.work import CASES_EACH, MODULE, QUESTIONS

CHANCE_OF_MISTAKE = 0.15
# How a student imports each library, and a cheap use, so that the import cannot be skipped.
LIBRARIES = {
    "SciPy": ("import scipy.linalg", "X = scipy.linalg.block_diag(X)"),
    "pandas": ("import pandas as pd", "X = pd.DataFrame(X).to_numpy()"),
    "matplotlib": ("import matplotlib.pyplot as plt", 'plt.close("all")'),
}


@dataclass(frozen=True)
class Student:
    name: str
    cells: tuple[str, ...]
    score: float

    @property
    def script(self) -> str:
        return "\n\n".join(self.cells)


def student(number: int, library: str = "", bodies: Mapping[str, str] | None = None) -> Student:
    """`bodies` replaces the chance mistakes by these, each of which must fail every case."""
    rng = random.Random(number)
    if bodies is None:
        bodies = {q.name: q.wrong for q in QUESTIONS if rng.random() < CHANCE_OF_MISTAKE}
    imports, use = LIBRARIES.get(library, ("", ""))
    cells = [f"import numpy as np\n{imports}\n"]
    for question in QUESTIONS:
        body = bodies.get(question.name) or rng.choice(question.right)
        if use and question is QUESTIONS[0]:
            body = f"{use}\n{body}"
        # No two students share a function, so no tool gains by remembering one.
        cells.append(question.source(body, f"answer_{number}"))
    score = CASES_EACH * (len(QUESTIONS) - len(bodies))
    return Student(f"student{number:05}", tuple(cells), score)


def classroom(count: int, library: str = "") -> list[Student]:
    return [student(number, library) for number in range(count)]


def scores(students: Iterable[Student]) -> dict[str, float]:
    return {s.name: s.score for s in students}


def code_cell(source: str, **metadata: Any) -> dict[str, Any]:
    blank: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
    return {**blank, "metadata": metadata, "source": source}


def notebook(cells: Iterable[dict[str, Any]]) -> str:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    listed = [{"id": f"cell{number}", **cell} for number, cell in enumerate(cells)]
    metadata = {"kernelspec": kernel}
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": listed})


def write_files(folder: Path, files: Mapping[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def write_scripts(folder: Path, students: Iterable[Student]) -> Path:
    return write_files(folder, {f"{s.name}/{MODULE}.py": s.script for s in students})


def write_notebooks(folder: Path, students: Iterable[Student], *more: dict[str, Any]) -> Path:
    """`more` holds cells to put at the end of each."""
    for s in students:
        cells = [*map(code_cell, s.cells), *more]
        write_files(folder, {f"{s.name}/{MODULE}.ipynb": notebook(cells)})
    return folder
