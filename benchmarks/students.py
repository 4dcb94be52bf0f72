"""A simulated class whose scores are known beforehand."""

import base64
import json
import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.work import Work

CHANCE_OF_MISTAKE = 0.15
_PICTURE_BYTES = 25_000


@dataclass(frozen=True)
class Student:
    name: str
    work: Work
    answers: tuple[str, ...]
    score: float

    @property
    def script(self) -> str:
        return "\n\n".join([self.work.opening, *self.answers])

    def cells(self, check: str = "") -> Iterator[dict[str, Any]]:
        """`check` is the cell after each answer, with {} for the question's name."""
        yield code_cell(self.work.opening)
        for question, answer in zip(self.work.questions, self.answers, strict=True):
            yield code_cell(answer)
            if check:
                yield code_cell(check.format(question.name))
            if question.then:
                # Random bytes compress no better than a real picture does.
                png = random.Random(answer).randbytes(_PICTURE_BYTES)
                data = {"image/png": base64.b64encode(png).decode()}
                picture = {"output_type": "display_data", "metadata": {}, "data": data}
                yield code_cell(question.then) | {"outputs": [picture]}


def student(work: Work, number: int, bodies: Mapping[str, str] | None = None) -> Student:
    """`bodies` replaces the chance mistakes by these, each of which must fail every case."""
    rng = random.Random(number)
    if bodies is None:
        bodies = {q.name: q.wrong for q in work.questions if rng.random() < CHANCE_OF_MISTAKE}
    # No two students share an answer's text, so no tool gains by remembering one.
    answers = tuple(
        q.source(bodies.get(q.name) or rng.choice(q.right), f"{q.name}_{number}")
        for q in work.questions
    )
    score = work.full_marks - len(work.inputs) * len(bodies)
    return Student(f"student{number:05}", work, answers, score)


def classroom(work: Work, count: int) -> list[Student]:
    return [student(work, number) for number in range(count)]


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
    return write_files(folder, {f"{s.name}/{s.work.module}.py": s.script for s in students})


def write_notebooks(folder: Path, students: Iterable[Student], check: str = "") -> Path:
    files = {f"{s.name}/{s.work.module}.ipynb": notebook(s.cells(check)) for s in students}
    return write_files(folder, files)
