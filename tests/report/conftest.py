"""A small suite and hand-made results, so that reports are tested apart from the engine."""

import pytest
from msgspec.structs import replace

from numgrade.records.result import CaseResult, Provenance, QuestionResult, Result
from numgrade.records.submission import Student
from numgrade.records.suite import Case, Mistake, Plot, Question, RubricItem, Suite, Written
from numgrade.report.views import write_views
from numgrade.store.database import open_store


def _question(name, **fields):
    def case(label, hidden, value):
        shown = {"shown_inputs": {"x": value}, "shown_expected": f"twice {value}"}
        return Case(label, hidden, call=f"{name}(x)", **shown)

    cases = (case("small", False, "[1, 2]"), case("large", False, "[7, 9]"))
    cases += (case("SECRET name", True, "SECRET input"),)
    return Question(name, 3, cases, hidden_count=1, hidden_points=1, **fields)


class Course:
    """Two questions of three cases, a point each, and a written question worth two."""

    suite = Suite(
        "lines",
        "Straight lines",
        "lines.py",
        (
            _question("slope", mistakes=(Mistake("m.py", "Divide by the run.", {}),)),
            _question("fit", plot=Plot("small", None, (0, 1, 2), (0, 1, 2), (1, 3, 5), ((1, 2),))),
        ),
        (
            Written(
                "why", 2, "Why?", rubric=(RubricItem(1, "Names it"), RubricItem(1, "Proves it"))
            ),
        ),
    )

    def outcome(self, name, verdicts=("passed",) * 3, case=None, **fields):
        """Fewer than three verdicts leave out the hidden case. `case` fills the failed ones."""
        (question,) = (q for q in self.suite.questions if q.name == name)
        cases = tuple(
            CaseResult(c.name, c.hidden, verdict, **(case or {} if verdict != "passed" else {}))
            for c, verdict in zip(question.cases, verdicts, strict=False)
        )
        return QuestionResult(name, float(verdicts.count("passed")), cases, **fields)

    def result(self, *outcomes, cases=3, **fields):
        """Questions that are not given pass."""
        given = {outcome.name: outcome for outcome in outcomes}
        questions = tuple(
            given.get(q.name) or self.outcome(q.name, ("passed",) * cases)
            for q in self.suite.questions
        )
        return Result("graded", main="lines.py", questions=questions, **fields)


@pytest.fixture(scope="session")
def course():
    return Course()


@pytest.fixture
def store(tmp_path, course):
    with open_store(tmp_path / "out", create=True) as store:
        store.save_suite(course.suite)
        yield store


@pytest.fixture
def publish(store):
    """Stores {student id: result or None} and writes the views."""

    def run(results, **student_fields):
        provenance = Provenance(store.setting("suite_hash", str), "1.0", files={"a.py": "f00d"})
        store.save_students(
            Student(name, submission=result and name, **student_fields)
            for name, result in results.items()
        )
        for name, result in results.items():
            if result:
                store.save_result(name, "", replace(result, provenance=provenance), None)
        write_views(store)
        return store.folder

    return run
