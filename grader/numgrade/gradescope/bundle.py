"""The autograder zip that an instructor uploads to Gradescope."""

from collections.abc import Iterator

from msgspec.structs import replace

from numgrade.gradescope.results import results_json
from numgrade.records.suite import SUITE_FILE, Limits, Suite
from numgrade.release.wheel import Wheel
from numgrade.templating import render
from numgrade.zips import zipped

MEMORY = 450
"""Megabytes for a case: the default container's 768, less the grader's own two processes."""
DEADLINE = 480
"""Seconds for the whole run, of the default 600."""


def gradescope_zip(suite: Suite, wheel: Wheel) -> bytes:
    versions = dict(suite.versions)
    python = versions.pop("python").rpartition(".")[0]
    # A suffix such as +cpu names a build that the package index does not have.
    pins = (f"{name}=={version.partition('+')[0]}" for name, version in versions.items())
    settings = {"wheel": wheel.filename, "deadline": DEADLINE, "python": python}
    scripts = {
        name: render(f"gradescope/{name}", **settings).encode()
        for name in ("setup.sh", "run_autograder")
    }
    return zipped(
        {
            **scripts,
            wheel.filename: wheel.content,
            SUITE_FILE: _fitted(suite).dump(),
            "requirements.txt": "".join(
                f"{line}\n" for line in (*suite.requirements, *pins)
            ).encode(),
            "fallback.json": results_json(suite),
        }
    )


def cautions(suite: Suite) -> Iterator[str]:
    """Where the assignment's limits do not suit Gradescope's default container."""
    if any(q.limits.memory > max(MEMORY, Limits().memory) for q in suite.questions):
        yield f"On Gradescope a case gets {MEMORY} MB, which is less than `limits` asks for."
    # A question can hang in both runs and in a follow-through, on a container with half a core.
    slowest = sum(2 * (3 if q.builds_on else 2) * q.limits.time for q in suite.questions)
    if slowest > DEADLINE:
        yield (
            f"Work that hangs on every question could take {slowest:.0f} s on Gradescope, where "
            f"grading stops after {DEADLINE} s with no score. Lower the time limits."
        )


def _fitted(suite: Suite) -> Suite:
    """Past the container's memory, everything is killed, and not only the case that asked."""

    def fit(limits: Limits) -> Limits:
        return replace(limits, memory=min(limits.memory, MEMORY))

    questions = tuple(replace(q, limits=fit(q.limits)) for q in suite.questions)
    return replace(suite, questions=questions, limits=fit(suite.limits))
