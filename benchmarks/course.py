"""The bundled assignments, under this checkout and under the last release."""

from collections.abc import Iterator

from benchmarks.bench import Bench, Row, row
from benchmarks.environments import RELEASE, released_files
from benchmarks.timing import timed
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
        # The simulation does not say what its students should score, so the two must agree.
        released = Batch(source, folder / "class", {}, RELEASE)
        theirs = released.afresh()
        ours = Batch(source, folder / "class", released.gradebook()).afresh()
        yield row(f"{count} students on `{source.name}`", ours, _OTHER, theirs)

        verifying.append([timed(grade(folder, "verify", source, tool=t))[0] for t in _TOOLS])
        [solution] = map(bytes.decode, next(iter(assignment.accepted().values())).values())
        checks = (local(folder / tool, source, solution, tool) for tool in _TOOLS)
        checking.append(bench.medians(*checks, budget=2))
    for command, times in (("verify", verifying), ("local", checking)):
        ours, theirs = (sum(column) / len(times) for column in zip(*times, strict=True))
        yield row(f"`grade {command}`, mean over those {len(times)}", ours, _OTHER, theirs)
