"""Reads an Otter Assign master notebook."""

import ast
import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from numgrade.errors import InputError
from numgrade.importing import otter_cells
from numgrade.importing.master import Cell, Manual, Master, Question, Test
from numgrade.importing.solutions import prompt_from, written_name
from numgrade.parsing.syntax import FUNCTIONS
from numgrade.text import decode

_BOUNDARY = re.compile(r"\s*#\s*(begin|end)\s+(question|prompt|solution|tests)\b", re.IGNORECASE)
_SETTINGS = re.compile(r"\s*#\s*assignment\s+config", re.IGNORECASE)
_IGNORED = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.IGNORECASE)
_TEST_SETTINGS = re.compile(
    r"(?is)\s*(?:. *= *)?[\"']+ *# *BEGIN *TEST *CONFIG[^\n]*\n"
    r"(.*?)[\"']+;? *# *END *TEST *CONFIG[^\n]*"
)
_SEEDING = "__import__('numpy').random.seed({0}); __import__('random').seed({0})"
_SUCCESS = "Success messages are not kept: a case that passes says only that."
_NOT_KEPT = {
    "points_possible": "Scores are not scaled to it; see --scale of `grade export`.",
    "score_threshold": "Scores are not turned into a pass or a fail.",
    "plugins": "No plugin runs.",
    "requirements": "The packages that the notebook imports are listed instead, without versions.",
    "environment": "The packages that the notebook imports are listed instead, without versions.",
}


@dataclass
class _Open:
    """A question whose end has not been reached."""

    settings: dict[str, Any]
    number: int
    cells: list[Cell] = field(default_factory=list)
    prompts: list[Cell] = field(default_factory=list)
    tests: list[Cell] = field(default_factory=list)


def is_master(cells: list[Cell]) -> bool:
    return any(_boundary(cell) == ("begin", "question") for cell in otter_cells.in_blocks(cells))


def read(cells: list[Cell], folder: Path) -> Master:
    master = Master("Otter")
    ignored = [cell for cell in cells if _IGNORED.match(cell.text)]
    if ignored:
        numbers = ", ".join(str(cell.number) for cell in ignored)
        master.remarks.append(f"Cell {numbers}: left out, as Otter ignores it.")
    cells = otter_cells.in_blocks([cell for cell in cells if not _IGNORED.match(cell.text)])
    settings: dict[str, Any] = {}
    for cell in (c for c in cells if c.kind == "raw" and _SETTINGS.match(c.text)):
        settings |= _with_file(_mapping(cell.text, f"cell {cell.number}"), folder, master)
        cells = [other for other in cells if other is not cell]
    functions = _part(settings, "tests").get("ok_format") is False

    blocks: list[str] = []
    question = _Open({}, 0)
    for cell in cells:
        match _boundary(cell), blocks:
            case None, [_, "tests"]:
                if cell.kind == "code" and cell.text.strip():
                    question.tests.append(cell)
            case None, _:
                cell = otter_cells.converted(cell, blocks[-1:] == ["solution"])
                (question.cells if blocks else master.cells).append(cell)
                if blocks[-1:] == ["prompt"]:
                    question.prompts.append(cell)
            case ("begin", "question"), []:
                question = _Open(_mapping(cell.text, f"cell {cell.number}"), cell.number)
                blocks.append("question")
            case ("begin", str(block)), ["question"] if block != "question":
                blocks.append(block)
            case ("end", block), [*_, last] if block == last:
                if blocks.pop() == "question":
                    _close(question, master, functions)
            case _:
                line = cell.text.strip().partition("\n")[0]
                place = f"inside the {blocks[-1]} block" if blocks else "outside any question"
                raise InputError(f"cell {cell.number}: {line} stands {place}.")
    if blocks:
        raise InputError(f"cell {question.number}: its {blocks[-1]} block has no # END cell.")
    _apply(settings, master)
    return master


def _boundary(cell: Cell) -> tuple[str, str] | None:
    """For a cell such as `# BEGIN TESTS`, ("begin", "tests")."""
    found = _BOUNDARY.match(cell.text) if cell.kind == "raw" else None
    return (found[1].lower(), found[2].lower()) if found else None


def _mapping(text: str, where: str) -> dict[str, Any]:
    try:
        found = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        cause = getattr(error, "problem", None) or error
        raise InputError(f"{where}: its settings are not YAML ({cause}).") from None
    if not isinstance(found, dict):
        raise InputError(f"{where}: its settings should be lines such as `name: q1`.")
    return found


def _part(settings: dict[str, Any], key: str) -> dict[str, Any]:
    found = settings.get(key)
    return found if isinstance(found, dict) else {}


def _with_file(settings: dict[str, Any], folder: Path, master: Master) -> dict[str, Any]:
    """The settings, on top of those in their `config_file`."""
    name = settings.get("config_file")
    if name and (folder / str(name)).is_file():
        text, _ = decode((folder / str(name)).read_bytes(), str(name))
        return _mapping(text, str(name)) | settings
    if name:
        master.remarks.append(f"The settings in {name} were not read: there is no such file.")
    return settings


def _apply(settings: dict[str, Any], master: Master) -> None:
    """Carries the assignment's settings over: its files and its seed."""
    for key, paths in (
        ("files", master.files),
        ("autograder_files", master.private),
        ("student_files", master.students_files),
    ):
        listed = settings.get(key) or []
        paths += map(str, listed if isinstance(listed, list) else [listed])
    grading, seed = _part(settings, "generate"), _part(settings, "seed")
    for key, instead in _NOT_KEPT.items():
        if settings.get(key) or grading.get(key):
            master.remarks.append(f'The setting "{key}" is not kept. {instead}')
    variable = seed.get("variable") or grading.get("seed_variable")
    values = (seed.get("autograder_value"), grading.get("seed"), settings.get("seed"))
    value = next((value for value in values if type(value) is int), None)
    if value is not None and str(variable).isidentifier() and variable:
        master.before_each_cell = f"{variable} = {value}"
        line = re.compile(rf"(?m)^([ \t]*{variable} *= *)\d+")
        for cell in master.code if type(seed.get("student_value")) is int else ():
            cell.text = line.sub(rf"\g<1>{seed['student_value']}", cell.text)
    elif value is not None:
        master.before_each_cell = _SEEDING.format(value)


def _close(question: _Open, master: Master, functions: bool) -> None:
    """Adds a finished question to the master, as one with tests, a manual one, or both."""
    settings, where = question.settings, f"cell {question.number}"
    if settings.get("name") is None:
        raise InputError(f"{where}: the question has no name.")
    name, stated = str(settings["name"]), settings.get("points")
    read = [_test(cell, index, functions) for index, cell in enumerate(question.tests, 1)]
    if any(own.get("success_message") for _, own in read) and _SUCCESS not in master.remarks:
        master.remarks.append(_SUCCESS)
    shares = _shares(stated, [own.get("points") for _, own in read], where)
    tests = [replace(test, points=share) for (test, _), share in zip(read, shares, strict=True)]
    master.cells += question.cells
    if tests:
        master.cells.append(check := Cell("code", "", question.tests[0].number))
        all_or_nothing = bool(settings.get("all_or_nothing"))
        master.questions.append(Question(name, round(sum(shares), 6), tests, check, all_or_nothing))
    rest = round(_number(stated, where) - sum(shares), 6) if isinstance(stated, int | float) else 0
    if not tests or (settings.get("manual") and rest):
        manual = Manual(
            written_name(name) + "_manual" * bool(tests), rest, prompt_from(question.cells)
        )
        master.manuals.append(manual)
        _mark_answer(question, manual.name, master)
        if rest and not settings.get("manual"):
            master.remarks.append(f"{name}: it has points and no tests, so a person marks it.")
    elif settings.get("manual"):
        master.remarks.append(f"{name}: it is manual, but its tests have all its points.")
    elif rest:
        text = f"its tests' points add up to {sum(shares):g} and not {stated:g}"
        master.remarks.append(f"{name}: {text}, as in Otter's scores.")


def _mark_answer(question: _Open, name: str, master: Master) -> None:
    """Says in which cells the manual question `name` is answered."""
    solutions = [cell for cell in question.cells if cell.is_solution]
    code = [cell for cell in (*question.prompts, *solutions) if cell.kind == "code"]
    prose = [cell for cell in solutions if cell.kind != "code"]
    for cell in code:
        cell.answers.append(name)
    if prose or not code:
        # A template that the student fills in follows the heading.
        first = next((c for c in (*question.prompts, *prose) if c.kind != "code"), None)
        index = next((i for i, c in enumerate(master.cells) if c is first), len(master.cells))
        master.cells.insert(index, Cell("markdown", "", is_solution=True, answers=[name]))


def _number(value: object, where: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise InputError(f'{where}: points should be a number from 0 up, not "{value}".')
    return float(value)


def _shares(total: Any, own: list[Any], where: str) -> list[float]:
    """Each test's points. Those that state none share what is left of the question's, or else 1."""
    if isinstance(total, list):
        if len(total) != len(own):
            raise InputError(f"{where}: it lists {len(total)} points for {len(own)} tests.")
        return [_number(points, where) for points in total]
    if isinstance(total, dict):
        total = _number(total.get("each", 1), where) * len(own)
    stated = sum(_number(points, where) for points in own if points is not None)
    left = float(not stated) if total is None else _number(total, where) - stated
    if left < -1e-9:
        raise InputError(
            f"{where}: its tests have {stated:g} points, and the question only {total:g}."
        )
    return [max(left, 0) / own.count(None) if points is None else float(points) for points in own]


def _test(cell: Cell, index: int, is_function: bool) -> tuple[Test, dict[str, Any]]:
    """The test without its points, and its settings."""
    code, settings = cell.text, {}
    first, _, rest = code.lstrip().partition("\n")
    hidden = first.startswith("#") and bool(re.search(r"(?i)\bhidden\b", first))
    code = rest if hidden or otter_cells.TEST.fullmatch(first) else code
    if found := _TEST_SETTINGS.match(code):
        settings, code = _mapping(found[1], f"cell {cell.number}"), code[found.end() :]
    test = Test(
        str(settings.get("name") or f"test {index}"),
        code.strip("\n"),
        cell.number,
        0,
        bool(settings.get("hidden", hidden)),
        str(settings.get("failure_message") or ""),
        _recorded(cell),
    )
    return (_unwrapped(test) if is_function else test), settings


def _recorded(cell: Cell) -> str:
    """The text that the cell printed and showed when the notebook was saved."""
    parts: list[Any] = []
    for output in outputs if isinstance(outputs := cell.stored.get("outputs"), list) else ():
        match output:
            case {"name": "stdout", "text": text} | {"data": {"text/plain": text}}:
                parts += text if isinstance(text, list) else [text]
    return "".join(map(str, parts))


def _unwrapped(test: Test) -> Test:
    """The body of a test that is a function, whose parameters are the notebook's names."""
    try:
        function = next(node for node in ast.parse(test.code).body if isinstance(node, FUNCTIONS))
    except (SyntaxError, StopIteration):
        return test
    takes_all = any(parameter.arg == "env" for parameter in function.args.args)
    lines = ["env = globals()"] * takes_all + [ast.unparse(node) for node in function.body]
    return replace(test, code="\n".join(lines), output=None)
