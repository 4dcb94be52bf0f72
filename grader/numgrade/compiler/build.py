"""From an assignment to its suite."""

import hashlib
import posixpath
from collections.abc import Iterator
from contextlib import closing, contextmanager

import msgspec
from msgspec.structs import asdict, replace

from numgrade.compiler.cases import CaseMaker, test_cases
from numgrade.compiler.evaluator import Evaluator, Fault
from numgrade.compiler.inputs import Inputs
from numgrade.compiler.mistakes import compile_mistake
from numgrade.compiler.plots import compile_plot
from numgrade.engine.requirements import check_requirements, requirement_names
from numgrade.engine.tests import TestHost
from numgrade.engine.versions import USUAL_LIBRARIES
from numgrade.records.suite import Case, Limits, Question, RubricItem, Suite, Written
from numgrade.sandbox.pool import Sandbox
from numgrade.spec.assignment import Assignment
from numgrade.spec.plan import as_typed
from numgrade.spec.problems import Problems
from numgrade.spec.schema import LimitsSpec, QuestionSpec
from numgrade.version import grader_version, library_versions

MAX_SUITE_BYTES = 900 * 10**6  # SQLite stores no value over 1,000 MB
_ALIASES = {"np": "numpy", "pd": "pandas", "sp": "scipy", "plt": "matplotlib.pyplot"}


def source_hash(assignment: Assignment) -> str:
    """Stands for all that the suite is made from. The late policy is no part of it."""
    files = (assignment.files, assignment.private, assignment.tests, assignment.mistakes)
    accepted = assignment.accepted()  # a suite is stored only once they have passed it
    spec = replace(assignment.spec, deadline=None)
    parts = (grader_version(), assignment.name, spec, assignment.source.reference, files, accepted)
    return hashlib.sha256(msgspec.msgpack.encode(parts, enc_hook=str)).hexdigest()


def outline(assignment: Assignment) -> Suite:
    """What is known without running anything: the questions have no cases yet."""
    spec = assignment.spec
    limits = _limits(Limits(), spec.limits)
    return Suite(
        assignment.name,
        spec.title,
        posixpath.basename(assignment.source.reference.main),
        tuple(
            Question(
                name,
                question.points,
                builds_on=_builds_on(name, spec.questions),
                all_or_nothing=question.all_or_nothing,
                bonus=question.bonus,
                keep_inputs=question.keep_inputs,
                forbid=_full_names(question.forbid),
                limits=_limits(limits, question.limits),
            )
            for name, question in spec.questions.items()
        ),
        tuple(
            Written(
                name,
                w.points,
                w.prompt,
                w.figure,
                tuple(RubricItem(**asdict(i)) for i in w.rubric),
                w.bonus,
            )
            for name, w in spec.written.items()
        ),
        files=assignment.files,
        tests=assignment.tests,
        private=assignment.private,
        reference=assignment.source.reference,
        requirements=tuple(spec.requirements),
        forbid=_full_names(spec.forbid),
        limits=limits,
        stdin=as_typed(spec.stdin),
    )


def compile_suite(assignment: Assignment, sandbox: Sandbox) -> Suite:
    """Raises one InputError for all that goes wrong, or MissingPackage."""
    suite = outline(assignment)
    check_requirements(suite)
    problems = Problems(assignment.problems.file, assignment.problems.lines)
    evaluator = Evaluator(assignment, sandbox, suite.limits)
    with evaluator.runner, closing(TestHost(suite, sandbox)) as host:
        evaluator.load()
        compiled = [_with_cases(q, evaluator, host, problems) for q in suite.questions]
        problems.raise_any()
        needs = replace(suite, questions=tuple(question for question, _ in compiled)).needs
        questions = tuple(_with_feedback(*pair, needs, assignment, problems) for pair in compiled)
        _check_size(suite, questions, problems)
        problems.raise_any()
    versions = library_versions([*requirement_names(suite.requirements), *USUAL_LIBRARIES])
    return replace(suite, questions=questions, versions=versions)


def _check_size(suite: Suite, questions: tuple[Question, ...], problems: Problems) -> None:
    parts = [*suite.files.values(), *suite.private.values()]
    for question in questions:
        parts += (part for case in question.cases for part in (case.inputs, case.expected))
        parts += (case.check.inputs for case in question.cases if case.check)
        parts += (
            value or b"" for mistake in question.mistakes for value in mistake.failed.values()
        )
    size = sum(map(len, parts))
    if size > MAX_SUITE_BYTES:
        text = f"data, inputs and values come to {size // 10**6} MB, and the limit is"
        advice = "Let cases share a file in data/, and return less."
        problems.add(("questions",), f"{text} {MAX_SUITE_BYTES // 10**6} MB. {advice}")


@contextmanager
def _reporting(problems: Problems) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        problems.add(fault.place, str(fault))


def _with_cases(
    question: Question, evaluator: Evaluator, host: TestHost, problems: Problems
) -> tuple[Question, list[tuple[Case, Inputs]]]:
    cases: list[Case] = []
    with_inputs = []
    names: list[str] = []
    plans = [plan for plan in evaluator.assignment.cases if plan.question == question.name]
    maker = CaseMaker(question, evaluator, plans)
    for plan in plans:
        with _reporting(problems):
            if plan.spec.test:
                host.looked_up.clear()
                for case in test_cases(plan, host.collect()):
                    result = host.run(question, case, evaluator.runner).result
                    if result.verdict != "passed":
                        text = f"the reference fails {case.test}: {result.message}"
                        raise Fault((*plan.place, "test"), text)
                    cases.append(case)
                names += sorted(host.looked_up)
            else:
                cases.append(maker.case(plan))
                with_inputs.append((cases[-1], maker.inputs[plan.place]))
                names += (name for name in plan.names if name not in plan.given)
    signatures = evaluator.assignment.source.signatures
    hidden = [case.weight for case in cases if case.hidden]
    share = sum(hidden) / (sum(case.weight for case in cases) or 1)
    return replace(
        question,
        cases=tuple(cases),
        needs={name: signatures[name] for name in names if name in signatures},
        hidden_count=len(hidden),
        hidden_points=question.points if share == 1 else round(question.points * share, 2),
    ), with_inputs


def _with_feedback(
    question: Question,
    cases: list[tuple[Case, Inputs]],
    needs: tuple[str, ...],
    assignment: Assignment,
    problems: Problems,
) -> Question:
    spec, place = assignment.spec.questions[question.name], ("questions", question.name)
    mistakes = []
    for index, mistake in enumerate(spec.mistakes):
        with _reporting(problems):
            mistakes.append(
                compile_mistake(mistake, (*place, "mistakes", index), question, cases, needs)
            )
    plot = None
    if spec.plot:
        with _reporting(problems):
            drawn = [pair for pair in cases if pair[0].key == f"public:{spec.plot.case}"]
            if not drawn:
                raise Fault((*place, "plot"), "a plot needs a case with a call, not a test")
            plot = compile_plot(spec.plot, (*place, "plot"), *drawn[0])
    return replace(question, mistakes=tuple(mistakes), plot=plot)


def _limits(outer: Limits, spec: LimitsSpec) -> Limits:
    return replace(
        outer, **{key: value for key, value in asdict(spec).items() if value is not None}
    )


def _full_names(names: list[str]) -> tuple[str, ...]:
    parts = (name.partition(".") for name in names)
    return tuple(_ALIASES.get(first, first) + dot + rest for first, dot, rest in parts)


def _builds_on(name: str, questions: dict[str, QuestionSpec]) -> tuple[str, ...]:
    helpers = questions[name].builds_on
    return tuple(dict.fromkeys(n for h in helpers for n in (*_builds_on(h, questions), h)))
