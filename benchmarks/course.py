"""Every command on each bundled assignment."""

import csv
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import Bench, Row, duration, emptied
from benchmarks.environments import CHECKOUT
from benchmarks.review import review_times
from benchmarks.students import write_files
from benchmarks.timing import require, timed
from benchmarks.tools.numgrade import Batch, grade, gradebook, local
from numgrade.cli.demo import STUDENTS
from numgrade.demo.classroom import simulate
from numgrade.spec.loader import load_assignment

COLUMNS = (
    *("Assignment", "`build`", "`verify`", f"`batch` of {STUDENTS}", "`local`", "`export`"),
    *("`review`: start", "page", "save"),
)
_REVIEWED = 9


def assignments(bench: Bench) -> Iterator[Row]:
    """Every command on each bundled assignment that is one file of functions."""
    for path in sorted(CHECKOUT.glob("assignments/*/assignment.yaml")):
        name = path.parent.name
        if load_assignment(path).spec.reference.endswith(".py"):
            yield name, *map(duration, _times(bench, path.parent, emptied(bench.folder / name)))


def _times(bench: Bench, source: Path, folder: Path) -> Iterator[float]:
    yield from bench.medians(
        lambda: timed(grade(folder, "build", source, "--out", folder))[0],
        lambda: timed(grade(folder, "verify", source))[0],
        budget=5,
    )
    assignment = load_assignment(source)
    submissions = folder / "class"
    simulate(assignment, submissions, bench.count(STUDENTS) - 1)
    # The simulation does not say what its students should score, so one is known to be right.
    [solution] = map(bytes.decode, next(iter(assignment.accepted().values())).values())
    write_files(submissions, {"accepted.py": solution})
    points = sum(question.points for question in assignment.spec.questions.values())
    batch = Batch(source, submissions, {"accepted": points})
    yield from bench.medians(batch.afresh, budget=5)

    scores = gradebook(batch.out)
    require("grade batch", [student for student, score in scores.items() if score is None], [])
    check = local(folder / f"{source.name}.zip", solution)
    yield from bench.medians(check, lambda: _export(batch.out, scores), budget=2.5)
    yield from review_times(batch.out, list(scores)[:_REVIEWED])


def _export(out: Path, scores: dict[str, float | None]) -> float:
    folder = write_files(out.parent, {"sheet.csv": "id,grade\n" + ",\n".join([*scores, ""])})
    options = ("--sheet", "sheet.csv", "--out", "filled.csv", "--include-unmarked")
    seconds, _ = timed(grade(folder, "export", out, *options))
    with (folder / "filled.csv").open(encoding="utf-8", newline="") as file:
        filled = {row["id"]: float(row["grade"] or "nan") for row in csv.DictReader(file)}
    require("grade export", filled, {s: round(score or 0, 2) for s, score in scores.items()})
    return seconds
