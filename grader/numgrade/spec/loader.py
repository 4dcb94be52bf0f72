"""Reads assignment.yaml and every file that it names."""

import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from numgrade.errors import InputError, did_you_mean
from numgrade.folders import files_under
from numgrade.records.grade import Policy
from numgrade.records.suite import Reference
from numgrade.spec.assignment import SPEC_FILE, Assignment
from numgrade.spec.consistency import check_consistency, check_helpers
from numgrade.spec.names import check_names
from numgrade.spec.outline import Outline
from numgrade.spec.plan import keys_that_are_inputs, plan_cases, relative_name
from numgrade.spec.problems import Address, Problems
from numgrade.spec.reader import read_spec
from numgrade.spec.reference import Solution, read_reference
from numgrade.spec.schema import AssignmentSpec
from numgrade.starter.marked import stripped
from numgrade.text import decode

MAX_SPEC_BYTES = 2_000_000


def load_assignment(path: Path) -> Assignment:
    """`path` is the folder, or the YAML file in it. Raises one InputError for all faults."""
    file = path if path.suffix in (".yaml", ".yml") and path.is_file() else path / SPEC_FILE
    if not file.is_file():
        raise InputError(_not_found(path))
    if file.stat().st_size > MAX_SPEC_BYTES:
        raise InputError(f"{file} is over {MAX_SPEC_BYTES:,} bytes. Keep data in data/.")
    problems = Problems(str(file))
    text = decode(file.read_bytes(), str(file))[0]
    spec = read_spec(text, problems)
    folder = file.parent.resolve()
    outline = _read_outline(folder, spec, problems)
    if inputs := keys_that_are_inputs(spec, outline):
        problems = Problems(str(file))
        spec = read_spec(text, problems, inputs)
        outline = _read_outline(folder, spec, problems)
    cases = tuple(plan_cases(spec, outline))

    def read(names: Iterable[tuple[Address, str]]) -> dict[str, bytes]:
        return {k: v for at, name in names for k, v in _read(folder, name, at, problems).items()}

    private = read((("private", i), name) for i, name in enumerate(spec.private))
    data: list[tuple[Address, str]] = [((), "data")] if (folder / "data").is_dir() else []
    shared = read([*data, *((("provided", i), name) for i, name in enumerate(spec.provided))])
    given = {n: c for n, c in outline.solution.given.items() if n not in outline.solution.entries}
    assignment = Assignment(
        folder,
        spec,
        outline,
        cases,
        files=given
        | {name: _cleaned(name, c) for name, c in shared.items() if name not in private},
        private=private,
        tests=read(((*c.address, "test"), c.test_file) for c in cases if c.test_file),
        mistakes=read(
            (("questions", name, "mistakes", index, "file"), mistake.file)
            for name, question in spec.questions.items()
            for index, mistake in enumerate(question.mistakes)
            if mistake.file
        ),
        policy=Policy(**msgspec.structs.asdict(spec.deadline)) if spec.deadline else None,
        problems=problems,
    )
    check_consistency(assignment)
    if outline.reference.files:
        check_names(assignment)
        check_helpers(assignment)
    problems.raise_any()
    return assignment


def _cleaned(name: str, content: bytes) -> bytes:
    """A notebook without its outputs, and a page without its comments."""
    return content if name.endswith(".py") else stripped(name, content).content


def _not_found(path: Path) -> str:
    if not path.is_dir():
        return f"{path} is not a folder. Give the folder that holds {SPEC_FILE}."
    others = [other.name for other in path.glob("*.y*ml*")]
    advice = f"Rename {others[0]}." if len(others) == 1 else "`grade new` makes one."
    return f"{path} holds no {SPEC_FILE}. {advice}"


def _missing(path: Path, name: str) -> str:
    beside = os.listdir(path.parent) if path.parent.is_dir() else []
    return f'"{name}" does not exist{did_you_mean(path.name, beside)}'


def _read_outline(folder: Path, spec: AssignmentSpec, problems: Problems) -> Outline:
    path = (folder / relative_name(spec.reference)).resolve()
    importable = path.suffix == ".py" and path.stem.isidentifier()
    if not path.exists():
        problems.add(("reference",), _missing(path, spec.reference))
    elif folder.is_relative_to(path):
        text = f"students get the files of this folder, so it cannot hold {SPEC_FILE}"
        problems.add(("reference",), f"{text}. Put the solution in a folder of its own.")
    elif path.is_file() and not importable and path.suffix != ".ipynb":
        text = "should be a notebook, a folder or a .py file that Python can import"
        problems.add(("reference",), f'"{path.name}" {text}')
    else:
        try:
            private = [(folder / relative_name(name)).resolve() for name in spec.private]
            return Outline(read_reference(path, spec, private))
        except InputError as error:
            problems.add(("reference",), f"cannot read the reference: {error}")
    return Outline(Solution(Reference("", {})))


def _read(folder: Path, name: str, address: Address, problems: Problems) -> dict[str, bytes]:
    """A file, or all under a folder. What lies outside the assignment goes by its last name."""
    path = Path(os.path.normpath(folder / relative_name(name)))
    if not path.exists():
        problems.add(address, _missing(path, name))
        return {}
    base = folder if path.is_relative_to(folder) else path.parent
    key = path.relative_to(base)
    if path.is_file():
        return {key.as_posix(): path.read_bytes()}
    return {(key / name).as_posix(): content for name, content in files_under(path).items()}
