"""Kinds of input that students first meet in a hidden case."""

from collections.abc import Iterator

from numgrade.experiments.kinds import kinds_of
from numgrade.records.suite import Case, Question


def unannounced(question: Question) -> Iterator[tuple[Case, list[str]]]:
    """Each hidden case with the kinds of input that it is the first to use.

    Only inputs that some public case has too are compared.
    """
    public = [case for case in question.cases if not case.hidden and case.shown_inputs]
    names = {name for case in public for name in case.shown_inputs}
    seen = set().union(*map(kinds_of, public))
    for case in (case for case in question.cases if case.hidden and public):
        new = kinds_of(case, names) - seen
        seen |= new
        if new:
            yield case, sorted(new)
