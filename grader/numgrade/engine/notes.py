"""What loading a program skipped, for student and staff."""

from collections.abc import Iterator

from numgrade.judge.explain import exception_line
from numgrade.judge.show import shorten
from numgrade.records.result import Note
from numgrade.sandbox.runner import Runner
from numgrade.wire.messages import Failure

_MAX_NOTES = 25


def with_load_notes(known: tuple[Note, ...], runner: Runner) -> tuple[Note, ...]:
    """Intake's notes and the sandbox's, in the order of the source. Nothing is said twice."""
    noted = {(note.source, note.line) for note in known}
    found: dict[tuple[str, int], Note] = {}
    for index, text in _events(runner):
        if 0 <= index < len(runner.steps):
            step = runner.steps[index]
            if (step.source, step.line) not in noted or "forbidden" not in text:
                found.setdefault((step.source, step.line), Note(text, step.source, step.line))
    order = {source: index for index, source in enumerate(runner.program.sources)}
    notes = sorted(
        (*known, *list(found.values())[:_MAX_NOTES]),
        key=lambda note: (order.get(note.source, -1), note.line or 0),
    )
    if len(found) > _MAX_NOTES:
        notes.append(Note("More top-level statements failed than are listed here."))
    return tuple(notes)


def _events(runner: Runner) -> Iterator[tuple[int, str]]:
    for step, stop in runner.stopped_steps.items():
        yield step, f"This statement was left out. {stop.text}"
    if runner.scripts_cut_at is not None:
        yield (
            runner.scripts_cut_at,
            "Top-level code took too long, so from here what no answer needs was left out.",
        )
    if runner.loaded:
        for step, failure in runner.loaded.failures:
            yield step, _failure_text(failure)
        for step, name in runner.loaded.overwritten:
            yield step, f"This statement replaces {shorten(name, 100)}; the definition was graded."


def _failure_text(failure: Failure) -> str:
    if "EOFError" in failure.kinds:
        return "This statement waits for the keyboard, so it was skipped."
    if "SystemExit" in failure.kinds:
        return "This statement exits Python, so it was skipped."
    if "Forbidden" in failure.kinds:
        return f"This statement was skipped: {shorten(failure.text, 100)} is forbidden."
    return f"This statement was skipped: {shorten(exception_line(failure), 300)}"
