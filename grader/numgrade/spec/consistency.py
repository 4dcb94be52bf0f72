"""Checks on how the keys of an assignment fit together."""

import ast
import builtins
import graphlib
import keyword
import math
import posixpath
import re

from numgrade.errors import did_you_mean
from numgrade.filenames import is_notebook
from numgrade.records.grade import COLUMNS
from numgrade.spec.asking import asking
from numgrade.spec.assignment import SPEC_FILE, Assignment
from numgrade.spec.judging import faults
from numgrade.spec.plan import CasePlan
from numgrade.spec.problems import Address, Problems
from numgrade.spec.schema import LATER_KEYS, AssignmentSpec, Calling, DeadlineSpec, QuestionSpec

_EXCEPTIONS = [
    *(n for n, v in vars(builtins).items() if isinstance(v, type) and issubclass(v, Exception)),
    "LinAlgError",
]


def check_consistency(assignment: Assignment) -> None:
    spec, problems = assignment.spec, assignment.problems
    if not (spec.questions or spec.written):
        problems.add(("questions",), "there are no questions")
    for name, question in spec.questions.items():
        _check_question(name, question, assignment)
    for case in assignment.cases:
        _check_case(case, assignment)
    _check_written(spec, problems)
    _check_dotted(spec.forbid, ("forbid",), problems)
    _check_leaks(assignment)
    try:
        ast.parse(spec.before_each_cell)
    except (SyntaxError, ValueError) as error:
        problems.add(("before_each_cell",), f"this should be Python: {error}")
    if spec.deadline:
        _check_zone(spec.deadline, problems)
    for index, requirement in enumerate(spec.requirements):
        if not _is_requirement(requirement):
            text = f'"{requirement}" should be a package name, such as pandas or "pandas>=2"'
            problems.add(("requirements", index), text)
    try:
        graphlib.TopologicalSorter({n: q.builds_on for n, q in spec.questions.items()}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        text = f"questions build on each other in a circle: {' -> '.join(cycle)}"
        problems.add(("questions", cycle[0], "builds_on"), text)


def _check_question(name: str, question: QuestionSpec, assignment: Assignment) -> None:
    problems = assignment.problems
    address: Address = ("questions", name)
    cases = [*question.public.values(), *question.hidden.values()]
    if question.leaderboard:
        planned = (case.spec for case in assignment.cases if case.question == name)
        if len({(spec.measure, not spec.at_most) for spec in planned if spec.measure}) != 1:
            text = 'a leaderboard needs one "measure", with the same direction on every case'
            problems.add((*address, "leaderboard"), text)
    if name in COLUMNS:
        problems.add(
            address, f'"{name}" is a column of the gradebook. Give the question another name.'
        )
    layers: list[tuple[Calling, Address]] = [(question, address)]
    for part, group in (("public", question.public), ("hidden", question.hidden)):
        layers += ((case, (*address, part, key)) for key, case in group.items())
    for layer, at in layers:
        for fault in faults(layer, at):
            problems.add(*fault)
    if not cases:
        problems.add(address, f'"{name}" has no cases. Add one under "public" or "hidden".')
    elif not any(case.weight for case in cases):
        problems.add((*address, "public"), f'every case of "{name}" has weight 0')
    _check_dotted(question.forbid, (*address, "forbid"), problems)
    for index, mistake in enumerate(question.mistakes):
        if (mistake.like is None) == (mistake.file is None):
            problems.add((*address, "mistakes", index), 'a mistake needs one of "like" and "file"')
    for index, helper in enumerate(question.builds_on):
        here = (*address, "builds_on", index)
        if helper not in assignment.spec.questions:
            advice = did_you_mean(helper, assignment.spec.questions)
            problems.add(here, f'there is no question "{helper}"{advice}')
    if plot := question.plot:
        if plot.case not in question.public:
            advice = did_you_mean(plot.case, question.public)
            problems.add(
                (*address, "plot", "case"), f'there is no public case "{plot.case}"{advice}'
            )
        if plot.data is not None and len(plot.data) != 2:
            problems.add((*address, "plot", "data"), '"data" should be two expressions, [x, y]')


def check_helpers(assignment: Assignment) -> None:
    """A correct helper must be something that can be put in, and must leave something to do."""
    questions = assignment.spec.questions
    asked = {name: asking(assignment, name) for name in questions}
    for name, question in questions.items():
        for index, helper in enumerate(question.builds_on):
            if helper not in asked:
                continue
            ours, theirs = asked[name], asked[helper]
            functions = {s for s in theirs.subjects if not assignment.outline.is_variable(s)}
            if not theirs.subjects and helper not in assignment.outline.signatures:
                text = (
                    f'"{helper}" asks for no function, method or variable that could be put right'
                )
            elif theirs.file not in ("", ours.file):
                text = f'"{helper}" is asked in {theirs.file}, which this question does not run'
            elif ours.subjects and functions.issuperset(ours.subjects):
                text = f'with a correct "{helper}", nothing would be left for this question to ask'
            else:
                continue
            assignment.problems.add(("questions", name, "builds_on", index), text)


def _check_case(case: CasePlan, assignment: Assignment) -> None:
    problems, spec = assignment.problems, case.spec
    kinds = [key for key in ("expect", "raises", "test") if getattr(spec, key) is not None]
    kinds += ["check" if spec.check else "measure"] if case.judges else []
    if bool(spec.measure) != bool(spec.at_least or spec.at_most):
        problems.add(case.address, '"measure" goes with one of "at_least" and "at_most"')
    if len(kinds) > 1:
        problems.add(case.address, f'a case cannot have both "{kinds[0]}" and "{kinds[1]}"')
    if case.raises and case.raises not in {*_EXCEPTIONS, *assignment.outline.classes}:
        advice = did_you_mean(case.raises, _EXCEPTIONS)
        problems.add((*case.address, "raises"), f'unknown exception "{spec.raises}"{advice}')
    for key in (key for key in spec.__struct_fields__ if key not in LATER_KEYS):
        if key in case.given and (*case.address, key) in problems.lines:
            text = f'"{key}" is both an input and a key of a case. Rename the input, or override it'
            problems.add((*case.address, key), f'{text} under "given".')
    if spec.part_of:
        alike = (
            c for c in assignment.cases if (c.question, c.hidden) == (case.question, case.hidden)
        )
        wholes = [other.name for other in alike if not other.spec.part_of]
        if spec.part_of not in wholes:
            text = (
                f'there is no case "{spec.part_of}" beside it{did_you_mean(spec.part_of, wholes)}'
            )
            problems.add((*case.address, "part_of"), text)
    public = (other.test_file for other in assignment.cases if not other.hidden)
    if case.hidden and case.test_file and case.test_file in public:
        text = f'students get "{case.test_file}" for its public tests. Move this to another file.'
        problems.add((*case.address, "test"), text)


def _check_written(spec: AssignmentSpec, problems: Problems) -> None:
    for name, written in spec.written.items():
        address = ("written", name)
        # In a notebook the answer stands under a heading, which any plain name can be part of.
        in_notebook = is_notebook(spec.reference) and re.fullmatch(r"\w[\w.-]*", name)
        if not (in_notebook or (name.isidentifier() and not keyword.iskeyword(name))):
            problems.add(
                address, f'"{name}" should be a Python name: students assign their answer to it'
            )
        if name in spec.questions or name in COLUMNS:
            problems.add(address, f'"{name}" is already a column of the gradebook')
        total = sum(item.points for item in written.rubric)
        if written.rubric and written.points and not math.isclose(total, written.points):
            text = f"the rubric adds up to {total:g}, but the question is worth {written.points:g}"
            problems.add((*address, "rubric"), text)


def _check_dotted(names: list[str], address: Address, problems: Problems) -> None:
    for index, name in enumerate(names):
        if not all(part.isidentifier() for part in name.split(".")):
            text = f'"{name}" should be named as it is imported, such as sklearn or np.polyfit'
            problems.add((*address, index), text)


def _check_leaks(assignment: Assignment) -> None:
    """Nothing that students get may be a solution or a hidden test."""
    reference = assignment.outline.reference
    hidden = (case.test_file for case in assignment.cases if case.hidden)
    secret = {SPEC_FILE, posixpath.basename(reference.main), *assignment.mistakes, *hidden}
    blanked = assignment.outline.solution.blanked
    solutions = [reference.files.get(name) for name in (reference.main, *blanked)]
    for name, content in assignment.files.items():
        if (
            name in secret
            or name in blanked
            or name.startswith("accepted/")
            or content in solutions
        ):
            text = f'students would get "{name}", which gives answers away'
            assignment.problems.add(("provided", name), text)


def _check_zone(deadline: DeadlineSpec, problems: Problems) -> None:
    import zoneinfo

    try:
        zoneinfo.ZoneInfo(deadline.zone)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        advice = did_you_mean(deadline.zone, zoneinfo.available_timezones())
        text = f'unknown time zone "{deadline.zone}"{advice or "; write one such as Europe/Paris"}'
        problems.add(("deadline", "zone"), text)


def _is_requirement(text: str) -> bool:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        return False
    # It goes into install commands, where a URL or a marker would need quoting of its own.
    return not (requirement.url or requirement.marker)
