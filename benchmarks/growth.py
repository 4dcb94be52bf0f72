"""The sections that put `grade batch` beside itself: larger, run again, and with endless loops."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from benchmarks.bench import Bench, Row, duration, emptied, verdict
from benchmarks.memory import timed_with_peak
from benchmarks.students import classroom, scores, student, write_scripts
from benchmarks.timing import WORKERS
from benchmarks.tools import numgrade
from benchmarks.work import CASES_EACH, QUESTIONS

CLASS_SIZE = 1000
_ENDLESS = "while True:\n    result = 0"
_TIME_LIMIT_SECONDS = 2
_ONE_HANGS_IN = 20


def scale(bench: Bench) -> Iterator[Row]:
    """10,000 submissions beside 1,000, and their peak memory."""
    few = bench.count(CLASS_SIZE)
    many = 10 * few
    small, large = (
        numgrade.batch(bench.folder / str(n), classroom(n), write_scripts) for n in (few, many)
    )

    def watched(batch: numgrade.Batch) -> tuple[float, int]:
        emptied(batch.out)
        seconds, peak = timed_with_peak(batch.command)
        batch.check()
        return seconds / len(batch.expected), peak

    (before, small_peak), (each, peak), (after, _) = map(watched, (small, large, small))
    base = (before + after) / 2
    yield (
        f"batch, {many:,} scripts, time for each",
        duration(each),
        f"{duration(base)} at {few:,}",
        "at most 1.2x",
        f"{each / base:.2f}x",
        verdict(each <= 1.2 * base),
    )
    megabytes = f"{peak / 1e6:.0f} MB"
    yield (
        f"batch, {many:,} scripts, peak memory",
        megabytes,
        f"{small_peak / 1e6:.0f} MB at {few:,}",
        "under 500 MB",
        megabytes,
        verdict(peak < 500e6),
    )


def rerun(bench: Bench) -> Iterator[Row]:
    """A second run after one of 1,000 submissions has changed."""
    students = classroom(bench.count(CLASS_SIZE))
    batch = numgrade.batch(bench.folder, students, write_scripts)
    numbers = count(len(students))

    def after_a_change() -> float:
        # The score always moves, so a run that overlooked the change would be caught.
        name = students[0].name
        wrong = {} if batch.expected[name] == 0 else {q.name: q.wrong for q in QUESTIONS}
        changed = [replace(student(next(numbers), bodies=wrong), name=name)]
        write_scripts(batch.submissions, changed)
        batch.expected.update(scores(changed))
        return batch.again()

    first, second = bench.medians(batch.afresh, after_a_change, budget=20)
    yield (
        f"re-run with 1 of {len(students):,} changed",
        duration(second),
        f"{duration(first)}, the first run",
        "under 0.2x",
        f"{second / first:.2f}x",
        verdict(second < first / 5),
    )


def hanging(bench: Bench) -> Iterator[Row]:
    """A class in which 5% loop for ever in one question."""
    students = classroom(bench.count(200))
    stuck = {
        number: student(number, bodies={QUESTIONS[turn % len(QUESTIONS)].name: _ENDLESS})
        for turn, number in enumerate(range(0, len(students), _ONE_HANGS_IN))
    }
    mixed = [stuck.get(number, s) for number, s in enumerate(students)]
    spec = numgrade.specification() | {"limits": {"time": _TIME_LIMIT_SECONDS}}
    slow, plain = bench.medians(
        numgrade.batch(bench.folder / "hanging", mixed, write_scripts, spec).afresh,
        numgrade.batch(bench.folder / "plain", students, write_scripts, spec).afresh,
        budget=20,
    )
    limits = (slow - plain) * min(WORKERS, len(stuck)) / len(stuck) / _TIME_LIMIT_SECONDS
    yield (
        f"batch, {len(stuck)} of {len(students)} hang in a question of {CASES_EACH} cases",
        duration(slow),
        f"{duration(plain)} if none does",
        "about 1 time limit each",
        f"{limits:.2f} limits",
        verdict(limits < 1.5),
    )
