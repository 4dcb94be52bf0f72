"""Works out the `Interface`: what a student is given, and where each question stands."""

import re
from collections import Counter
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from numgrade.filenames import is_notebook, stem
from numgrade.intake.program import landmark_of
from numgrade.parsing.syntax import checked_by
from numgrade.records.suite import Interface, Reference, Suite
from numgrade.spec.asking import Asking, declared
from numgrade.spec.assignment import Assignment
from numgrade.spec.outline import signature
from numgrade.spec.problems import Problems
from numgrade.starter.cells import cells_of, check_call, check_cell, notebook_bytes
from numgrade.starter.marked import leaks
from numgrade.starter.markers import HERE
from numgrade.starter.places import Unplaced, places_in
from numgrade.starter.stubs import signature_starter, with_answer_spaces

_BLANK = re.compile(rf"{HERE}|\.\.\.$", re.MULTILINE)


def with_interface(suite: Suite, assignment: Assignment, asked: dict[str, Asking]) -> Suite:
    """`asked` is by question. Raises one InputError for all that would give an answer away."""
    solution = assignment.outline.solution
    problems = Problems(assignment.problems.file, assignment.problems.lines)
    questions = tuple(
        replace(
            question,
            file=asked[question.name].file,
            needs={n: signature(n, it) for n, it in asked[question.name].needs.items()},
            subjects=asked[question.name].subjects,
        )
        for question in suite.questions
    )
    needs = [pair for each in asked.values() for pair in each.needs.items()]
    variables = frozenset(n for name, it in needs if it.is_variable for n in (name, it.name))
    files: dict[str, tuple[str, ...]] = dict.fromkeys(solution.blanked, ())
    for _, named in needs:
        path = named.scope.unit.source.path
        if path in files or not solution.blanked:
            files[path] = tuple(dict.fromkeys((*files.get(path, ()), named.name)))
    suite = replace(
        suite,
        questions=questions,
        filename=_filename(assignment, files),
        interface=Interface(
            marked=bool(solution.blanked),
            variables=variables,
            files=files if solution.several else {},
            roots=assignment.outline.roots,
            imports="".join(_imports(assignment, files, asked)) if solution.several else "",
        ),
    )
    checks = _checks(assignment, asked, problems)
    if solution.blanked:
        starter = _marked_starter(suite, assignment, checks)
        removed = {path: part.removed for path, part in solution.blanked.items()}
        for leak in leaks(suite.files | starter, removed, variables):
            problems.add(("reference",), leak)
    else:
        starter = signature_starter(suite, declared(assignment, suite))
        for leak in leaks({p: c for p, c in suite.files.items() if p.endswith(".py")}, {}, ()):
            problems.add(("provided",), leak)
    problems.raise_any()
    landmarks = {q: mark for path in checks for q, mark in _landmarks(path, starter.get(path))}
    if solution.several:  # it may have gained a file for written answers
        files = {path: files.get(path, ()) for path in starter if path not in solution.given}
    return replace(
        suite,
        reference=_checked_reference(solution.reference, checks),
        interface=replace(
            suite.interface,
            starter=starter,
            landmarks=landmarks,
            files=files if solution.several else {},
        ),
    )


def _filename(assignment: Assignment, files: dict[str, tuple[str, ...]]) -> str:
    solution = assignment.outline.solution
    if solution.several:
        return min(files, key=lambda path: (not is_notebook(path), path), default="")
    main = solution.reference.main
    return main if solution.blanked else f"{stem(main)}.py"


def _imports(
    assignment: Assignment, files: dict[str, tuple[str, ...]], asked: dict[str, Asking]
) -> Iterator[str]:
    """Lines that import the student's modules, and whatever an expression names in a module."""
    outline = assignment.outline
    modules = [s.unit.name for s in outline.modules.values() if s.unit.source.path in files]
    modules += (n.rpartition(".")[0] for a in asked.values() for n in a.needs if "." in n)
    yield from (
        f"import {name}\n" for name in dict.fromkeys(modules) if name not in outline.entries
    )
    text = msgspec.json.encode(assignment.spec, enc_hook=str) + b"".join(assignment.tests.values())
    for word in sorted(set(re.findall(r"\w+", text.decode(errors="replace"))) - outline.packages):
        if found := outline.in_package(word):
            # A name that the student has not defined fails only the questions that need it.
            line = f"from {found[1].scope.unit.name} import {word}"
            yield f"try:\n    {line}\nexcept ImportError:\n    pass\n"


def _checks(
    assignment: Assignment, asked: dict[str, Asking], problems: Problems
) -> dict[str, dict[int, list[str]]]:
    """By notebook and cell, the questions that need a check cell below it."""
    outline = assignment.outline
    checks = {}
    for file, scope in outline.entries.items():
        notebook = scope.unit.source
        if not notebook.cells:
            continue
        placed = {name for s in notebook.statements for name in checked_by(s.node) or ()}
        blanked = outline.solution.blanked.get(notebook.path)
        needs = {
            question: [n for n, it in each.needs.items() if it.scope is scope and not it.imported]
            for question, each in asked.items()
            if each.file == file
            if blanked or any(named.is_variable for named in each.needs.values())
        }
        try:
            checks[notebook.path] = places_in(
                notebook, blanked.content if blanked else None, needs, placed
            )
        except Unplaced as unplaced:
            problems.add(("questions", unplaced.question), str(unplaced))
    return checks


def _marked_starter(
    suite: Suite, assignment: Assignment, checks: dict[str, dict[int, list[str]]]
) -> dict[str, bytes]:
    solution = assignment.outline.solution
    starter = {path: part.content for path, part in solution.blanked.items()}
    starter |= {path: solution.given[path] for path in solution.entries if path in solution.given}
    for path, below in checks.items():
        if path in starter:
            cells = []
            for number, cell in enumerate(cells_of(starter[path], path)):
                cells += [cell, *([check_cell(*below[number])] if number in below else [])]
            starter[path] = notebook_bytes(cells)
    placed = {name for part in solution.blanked.values() for name in part.holds_written}
    return with_answer_spaces(starter, suite, [w for w in suite.written if w.name not in placed])


def _checked_reference(reference: Reference, checks: dict[str, dict[int, list[str]]]) -> Reference:
    """A check joins the cell above it, so that messages keep the instructor's cell numbers."""
    files = dict(reference.files)
    for path, below in checks.items():
        cells = cells_of(files[path], path)
        for number, questions in below.items():
            cells[number]["source"] += f"\n{check_call(*questions)}"
        files[path] = notebook_bytes(cells)
    return replace(reference, files=files)


def _landmarks(path: str, notebook: bytes | None) -> Iterator[tuple[str, tuple[str, ...]]]:
    """For each check cell, the cells that follow it up to the next prose or blank to fill in."""
    cells = cells_of(notebook, path) if notebook else []
    starts = [landmark_of(cell["source"]) for cell in cells]
    counts = Counter(starts)
    for index, cell in enumerate(cells):
        calls = (
            re.findall(r"grade_check\((.*)\)", cell["source"])
            if cell["cell_type"] == "code"
            else []
        )
        following = []
        for start, later in (
            zip(starts[index + 1 :], cells[index + 1 :], strict=True) if calls else ()
        ):
            if later["cell_type"] == "code" and _BLANK.search(later["source"]):
                break
            following += [start] if start and counts[start] == 1 else []
            if following and later["cell_type"] != "code":
                break
        for question in re.findall(r"""["']([^"']+)["']""", " ".join(calls)):
            yield question, tuple(following)
