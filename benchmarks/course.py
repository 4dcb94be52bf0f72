"""The bundled assignments, under this checkout and under the last release."""

from collections.abc import Iterator

from benchmarks.bench import Bench, Row, duration, row
from benchmarks.environments import CHECKOUT, RELEASE, released_files
from benchmarks.timing import require, timed
from benchmarks.tools.numgrade import Batch, grade, local
from numgrade.demo.classroom import simulate
from numgrade.spec.loader import load_assignment

_TOOLS = ("numgrade", RELEASE)
_OTHER = f"numgrade at {RELEASE}"


def assignments(bench: Bench) -> Iterator[Row]:
    """`batch`, `verify` and `local` on the last release's assignments, beside that release."""
    verifying, checking = [], []
    for path in sorted(released_files().glob("assignments/*/assignment.yaml")):
        source, count = path.parent, bench.count(200)
        folder, assignment = bench.folder / source.name, load_assignment(source)
        simulate(assignment, folder / "class", count)
        # The simulation does not say what its students should score, and the release is
        # stricter with some. So those who got its top score must get that now.
        released = Batch(source, folder / "class", {}, RELEASE)
        theirs = released.afresh()
        scores = released.gradebook()
        best = {name: score for name, score in scores.items() if score == max(scores.values())}
        ours = Batch(source, folder / "class", best).afresh()
        yield row(f"{count} students on `{source.name}`", ours, _OTHER, theirs)

        verifying.append([timed(grade(folder, "verify", source, tool=t))[0] for t in _TOOLS])
        [solution] = map(bytes.decode, next(iter(assignment.accepted().values())).values())
        checks = (local(folder / tool, source, solution, tool) for tool in _TOOLS)
        checking.append(bench.medians(*checks, budget=2))
    for command, times in (("verify", verifying), ("local", checking)):
        ours, theirs = (sum(column) / len(times) for column in zip(*times, strict=True))
        yield row(f"`grade {command}`, mean over those {len(times)}", ours, _OTHER, theirs)


def newer(bench: Bench) -> Iterator[Row]:
    """`batch` on the bundled assignments that the last release cannot grade."""
    for path in sorted(CHECKOUT.glob("assignments/*/assignment.yaml")):
        source, count = path.parent, bench.count(200)
        if not (released_files() / path.relative_to(CHECKOUT)).exists():
            simulate(load_assignment(source), bench.folder / source.name / "class", count)
            graded = Batch(source, bench.folder / source.name / "class", {})
            seconds = graded.afresh()
            require("grade batch", len(graded.gradebook()), count)
            yield f"{count} students on `{source.name}`", duration(seconds), "", ""
