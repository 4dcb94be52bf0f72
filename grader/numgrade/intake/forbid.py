"""Uses of what an assignment forbids, and the questions whose code can reach them."""

import re
from functools import lru_cache

from numgrade.analysis.imports import Unit
from numgrade.analysis.reach import MAX_VISITS, Reach, Use
from numgrade.analysis.scopes import LOADED, Modules
from numgrade.records.result import Note
from numgrade.records.suite import Question, Suite
from numgrade.text import python_text

_WORD = re.compile(r"\w+")


def find_forbidden(
    units: list[Unit], suite: Suite, suspects: set[str]
) -> tuple[dict[str, Note], list[Note]]:
    """By question, the first use that it reaches; and notes on the uses that none reaches."""
    modules, visits = Modules(units, suite.needs), MAX_VISITS
    hits: dict[str, Note] = {}
    charged: set[str] = set()
    for question in suite.questions:
        if rules := suspects.intersection((*suite.forbid, *question.forbid)):
            reach = Reach(modules, rules, visits)
            reach.from_names(question.needs, _words(question, suite), range(LOADED))
            visits = reach.visits_left
            for use, rule in reach.uses.items():
                charged.add(rule)
                text = f"{rule} is not allowed in {question.name}."
                hits.setdefault(question.name, _note(text, use))

    # What only some questions forbid is there to be used by the others.
    reach = Reach(modules, idle := suspects.intersection(suite.forbid) - charged, visits)
    if idle:
        reach.everywhere()
    notes = [
        _note(f"{rule} is not allowed in answers. It costs nothing unless one uses it.", use)
        for rule, use in {rule: use for use, rule in reversed(reach.uses.items())}.items()
    ]
    if reach.visits_left <= 0:
        names = ", ".join(sorted(suspects))
        notes.append(Note(f"The code is too tangled to be checked in full for {names}."))
    return hits, notes


def _note(text: str, use: Use) -> Note:
    return Note(text, use.site.label, use.line)


def _words(question: Question, suite: Suite) -> set[str]:
    """Those of its calls and tests, which say what methods it uses."""
    words: set[str] = set()
    for case in question.cases:
        words.update(_WORD.findall(" ".join([case.call, *case.compare])))
        if case.test and (test := suite.tests.get(case.test.partition("::")[0])):
            words.update(_words_of(test))
    return words


@lru_cache(maxsize=64)
def _words_of(test: bytes) -> frozenset[str]:
    return frozenset(_WORD.findall(python_text(test, "A test file")))
