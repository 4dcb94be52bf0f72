"""Uses of what an assignment forbids, and the questions whose code can reach them."""

import ast
import copy
import re
from collections.abc import Iterator
from functools import lru_cache

from numgrade.analysis.given import GivenCode, given_in
from numgrade.analysis.reach import MAX_VISITS, Reach, Use
from numgrade.analysis.scopes import Modules
from numgrade.intake.program import Assembly
from numgrade.parsing.source import Source
from numgrade.parsing.steps import Rewrite
from numgrade.records.result import Note
from numgrade.records.suite import Question, Suite
from numgrade.text import python_text
from numgrade.wire.program import METHOD_CHECK

_WORD = re.compile(r"\w+")
_LOOPS = {"for": "A `for` loop or a comprehension", "while": "A `while` loop"}


class Search:
    """A search for forbidden uses. `suspects` are the rules whose last word is in the code."""

    def __init__(self, assembly: Assembly, suite: Suite, suspects: set[str]) -> None:
        self._assembly = assembly
        self._suite = suite
        self._suspects = suspects
        asked = {name.rpartition(".")[2] for name in suite.needs}
        self._modules = Modules(assembly.units, asked - suite.interface.variables)
        self._visits = MAX_VISITS
        self._charged: set[str] = set()

    def hits(self) -> dict[str, Note]:
        """By question, the first use that it reaches. No later place to judge it reaches one."""
        hits: dict[str, Note] = {}
        for question in self._assembly.questions:
            place, *others = places = self._assembly.places[question.name]
            for use, rule in self._uses(question, place):
                self._charged.add(rule)
                text = f"{_LOOPS.get(rule, rule)} is not allowed in {question.name}."
                hits.setdefault(question.name, _note(text, use))
            places[1:] = (other for other in others if not self._uses(question, other))
        return hits

    def unreached(self) -> Iterator[Note]:
        """Notes on the forbidden uses that no question reaches.

        What only some questions forbid is there to be used by the others.
        """
        idle = self._suspects.intersection(self._suite.forbid) - self._charged - _LOOPS.keys()
        reach = Reach(self._modules, idle, self._visits)
        if idle:
            reach.everywhere()
        for rule, use in {rule: use for use, rule in reversed(self._own(reach))}.items():
            text = f"{rule} is not allowed in answers. It costs nothing unless one uses it."
            yield _note(text, use)
        if reach.visits_left <= 0:
            names = ", ".join(sorted(self._suspects))
            yield Note(f"The code is too tangled to be checked in full for {names}.")

    def _uses(self, question: Question, place: int) -> list[tuple[Use, str]]:
        suite, schedule = self._suite, self._assembly.schedule
        rules = self._suspects.intersection((*suite.forbid, *question.forbid))
        if not rules:
            return []
        reach = Reach(self._modules, rules, self._visits)
        words = _words(question, suite)
        if suite.reads_variables(question):
            earlier = (places[0] for places in self._assembly.places.values())
            span = range(max((other for other in earlier if other < place), default=0), place)
            reach.from_names(question.needs, words, span)
            reach.from_statements(i for i in span if i in schedule.affecting[question.name])
        else:
            reach.from_names(question.needs, words, range(place))
        self._visits = reach.visits_left
        # Where the starter has a loop in one answer, another answer may not borrow it.
        others = {
            name.rpartition(":")[2].rpartition(".")[2]
            for q in suite.questions
            for name in q.subjects
        }
        borrowed = [
            (use, rule)
            for use, rule in reach.uses.items()
            if rule in question.forbid and use.site.scope.name in others - words
        ]
        return self._own(reach) + borrowed

    def _own(self, reach: Reach) -> list[tuple[Use, str]]:
        """The uses that are not the starter's."""
        if not self._suite.interface.marked:
            return list(reach.uses.items())
        given = given_in(self._suite)
        return [
            (use, rule)
            for use, rule in reach.uses.items()
            if not given.holds_line(
                _line(use.site.scope.unit.source, use.site.label, use.line), use.site.scope.name
            )
        ]


def method_checks(source: Source, methods: tuple[str, ...], given: GivenCode) -> Rewrite:
    """A rewrite of statements that has the sandbox check each use of a forbidden method's name.

    Only running can tell whose method `v.sort` is, so the sandbox is shown each such `v`.
    """
    names = {method.rpartition(".")[2] for method in methods}

    def rewrite(statement: ast.stmt, label: str) -> ast.stmt:
        if not any(name in source.texts[label] for name in names):
            return statement
        statement = copy.deepcopy(statement)
        for node in list(ast.walk(statement)):
            if (
                isinstance(node, ast.Attribute)
                and node.attr in names
                and isinstance(node.ctx, ast.Load)
                and not given.holds_line(_line(source, label, node.lineno))
            ):
                check = ast.Name(METHOD_CHECK, ast.Load())
                node.value = ast.Call(check, [node.value, ast.Constant(node.attr)], [])
        return ast.fix_missing_locations(statement)

    return rewrite


def _line(source: Source, label: str, number: int) -> str:
    return "".join(_lines(source.texts.get(label, ""))[number - 1 : number])


@lru_cache(maxsize=8)
def _lines(text: str) -> list[str]:
    return text.split("\n")


def _note(text: str, use: Use) -> Note:
    return Note(text, use.site.label, use.line)


def _words(question: Question, suite: Suite) -> set[str]:
    """The words of a question's calls and tests, which say what methods it uses."""
    words: set[str] = set()
    for case in question.cases:
        words.update(_WORD.findall(" ".join([case.call, *case.compare])))
        if case.test and (test := suite.tests.get(case.test.partition("::")[0])):
            words.update(_words_of(test))
    return words


@lru_cache(maxsize=64)
def _words_of(test: bytes) -> frozenset[str]:
    return frozenset(_WORD.findall(python_text(test, "A test file")))
