"""Submissions made from an assignment's accepted solutions and mistakes."""

import base64
import builtins
import json
import random
from pathlib import Path

from numgrade.compiler.mistakes import mistake_source
from numgrade.demo.copiers import COPIERS, copied_pair
from numgrade.errors import InputError
from numgrade.spec.assignment import Assignment
from numgrade.spec.expressions import free_names
from numgrade.spec.schema import MistakeSpec
from numgrade.templating import TEMPLATES
from numgrade.text import python_text

_SLIPS = (
    "def {name}(*arguments, **keywords):\n    raise NotImplementedError",
    "def {name}(*arguments, right={name}, **keywords):\n    right(*arguments, **keywords)",
    "def {name}(*arguments, right={name}, **keywords):\n"
    "    return np.round(right(*arguments, **keywords), 2)",
)
_HABITS = ('name = input("Your name: ")', 'data = open("my_data.csv").read()', 'print "done"')
_CHANCE_OF_MISTAKE, _CHANCE_OF_SLIP, _CHANCE_OF_HABIT, _CHANCE_OF_NOTEBOOK = 0.15, 0.04, 0.1, 0.2


def simulate(assignment: Assignment, folder: Path, count: int) -> None:
    solutions = [
        python_text(content, name)
        for files in assignment.accepted().values()
        for name, content in files.items()
    ]
    if not solutions:
        raise InputError(f"A demo needs a solution in {assignment.folder / 'accepted'}.")
    mistakes = {
        name: [*filter(None, (mistake_source_after(assignment, name, m) for m in spec.mistakes))]
        for name, spec in assignment.spec.questions.items()
    }
    written = [name for name, spec in assignment.spec.written.items() if not spec.figure]
    picture = (TEMPLATES / "demo/figure.png").read_bytes()
    figures = {name: picture for name, spec in assignment.spec.written.items() if spec.figure}
    functions = assignment.source.signatures.keys() - assignment.source.classes
    asked = [name for name in assignment.spec.questions if name in functions]
    careless = "\n\n\n".join([solutions[0], *(known[-1] for known in mistakes.values() if known)])
    copiers = dict(zip(COPIERS, copied_pair(careless, asked), strict=True))
    rng = random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, count + 1):
        student = f"student-{number:03}"
        parts = [f"# {student}, a simulated student\nimport numpy as np", rng.choice(solutions)]
        for question, known in mistakes.items():
            if known and rng.random() < _CHANCE_OF_MISTAKE:
                # A few mistakes are common and most are rare, as in a real class.
                parts += rng.choices(known, [1 / rank for rank in range(1, len(known) + 1)])
            elif question in functions and rng.random() < _CHANCE_OF_SLIP:
                parts.append(rng.choice(_SLIPS).format(name=question))
        if student in copiers:
            parts[1:] = [copiers[student]]
        if rng.random() < _CHANCE_OF_HABIT:
            parts.append(rng.choice(_HABITS))
        parts += (f'{name} = "A simulated answer."' for name in written)
        if rng.random() < _CHANCE_OF_NOTEBOOK:
            (folder / f"{student}.ipynb").write_text(_notebook(parts, figures), encoding="utf-8")
        else:
            # A script's figures lie beside it, so they need a folder.
            home = folder / student if figures else folder
            home.mkdir(exist_ok=True)
            (home / f"{student}.py").write_text("\n\n\n".join(parts) + "\n", encoding="utf-8")
            for name, png in figures.items():
                (home / f"{name}.png").write_bytes(png)


def mistake_source_after(assignment: Assignment, question: str, mistake: MistakeSpec) -> str | None:
    """Code that makes the mistake when it follows a right solution, where that can be written."""
    if mistake.file:
        return mistake_source(assignment, mistake.file)
    source = assignment.source
    parameters = source.parameters.get(question, {})
    known = {*parameters, *assignment.spec.questions, "np", *vars(builtins)}
    if not parameters or question in source.classes or {*free_names(mistake.like)} - known:
        return None
    header = f"{source.signatures[question][:-1]}, {question}={question})"
    return f"def {header}:\n    return {mistake.like}"


def _notebook(cells: list[str], figures: dict[str, bytes]) -> str:
    blank: dict[str, object] = {
        "cell_type": "code",
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    listed = [blank | {"source": source} for source in cells]
    for name, png in figures.items():
        data = {"image/png": base64.b64encode(png).decode()}
        output = {"output_type": "display_data", "metadata": {}, "data": data}
        listed.append(blank | {"source": f"# figure: {name}", "outputs": [output]})
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": listed})
