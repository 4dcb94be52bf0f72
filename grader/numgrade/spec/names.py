"""Checks that every name in an expression means something, and that every input is used."""

import builtins
from collections.abc import Collection, Iterable
from uuid import uuid4

from numgrade.errors import did_you_mean
from numgrade.spec.assignment import Assignment
from numgrade.spec.expressions import free_names, syntax_error
from numgrade.spec.plan import CasePlan, Given
from numgrade.spec.problems import Address

_EVERYWHERE = frozenset({"np", "math", *vars(builtins)})


def check_names(assignment: Assignment) -> None:
    checked: list[_CaseNames] = []
    for case in assignment.cases:
        faults = [e for e in case.compare if syntax_error(f"().{e}")]
        if faults:
            text = f'"{faults[0]}" should start with an attribute or method, as in predict(X_new)'
            assignment.problems.add(("questions", case.question, "compare"), text)
        elif not case.spec.test:
            checked.append(_CaseNames(assignment, case))
            checked[-1].check()
    # Through a YAML alias one override can serve several questions, and not all need use it.
    lines = assignment.problems.lines
    used = {(lines.get(address), address[-3:]) for names in checked for address in names.used}
    for address, text in (pair for names in checked for pair in names.unused.items()):
        if (lines.get(address), address[-3:]) not in used:
            assignment.problems.add(address, text)


class _CaseNames:
    def __init__(self, assignment: Assignment, case: CasePlan) -> None:
        self.assignment = assignment
        self.problems = assignment.problems
        self.case = case
        self.used: set[Address] = set()
        self.unused: dict[Address, str] = {}
        self.offered = {*assignment.outline.names, *assignment.modules, *assignment.packages}

    def check(self) -> None:
        assignment, case = self.assignment, self.case
        question = assignment.spec.questions[case.question]
        above: Address = ("questions", case.question)
        outline = assignment.outline
        named = case.question in outline.signatures or outline.is_variable(case.question)
        if not (case.spec.call or question.call or named):
            advice = did_you_mean(case.question, outline.askable)
            text = f'the reference defines no "{case.question}"{advice}, so this needs a "call"'
            self.problems.add(case.call_address, text)
            return
        provided = {name for name in assignment.modules if f"{name}.py" in assignment.files}
        provided |= assignment.packages
        self._expression(case.names, case.call_address, {*outline.askable, *provided})
        if not any(n in outline.askable - {"np", "math", *case.given} for n in case.names):
            text = "the call uses no function, class or variable of the reference"
            self.problems.add(case.call_address, text)

        for name in (name for text in case.judges for name in free_names(text)):
            keys = ((*at, key) for at in (case.address, above) for key in ("check", "measure"))
            address = next((key for key in keys if key in self.problems.lines), case.address)
            if (
                name in self.offered - provided - {"np", "math"}
                and name not in case.given
                and not case.hidden
            ):
                text = f'students run a public case\'s check, and do not have "{name}".'
                self.problems.add(
                    address, f"{text} Move it to a provided module, or hide the case."
                )
            elif name not in ("value", "expected"):
                self._expression([name], address, self.offered)

        others: list[tuple[Address, str | None]] = [((*case.address, "expect"), case.spec.expect)]
        others += [
            ((*above, "mistakes", i, "like"), m.like) for i, m in enumerate(question.mistakes)
        ]
        if question.plot and question.plot.case == case.name and not case.hidden:
            others += [
                ((*above, "plot"), e) for e in (question.plot.x, *(question.plot.data or ()))
            ]
        for address, other in others:
            self._expression(free_names(other or "None"), address, self.offered)

        # An expression that could not be read may be the one that uses the input.
        unreadable = any(
            given.address in self.problems.found.values() for given in case.given.values()
        )
        for name in () if unreadable else case.spec.given:
            given = case.given[name]
            if given.address not in self.used:
                known = (n for n in (*case.given, *case.spec.__struct_fields__) if n != name)
                text = f'"{name}" is not a key of a case, and this case uses no such input'
                self.unused[given.address] = text + did_you_mean(name, known)

    def _expression(self, names: Iterable[str], address: Address, offered: Collection[str]) -> None:
        for name in names:
            if name in self.case.given:
                self._given(self.case.given[name], ())
            elif name == "rng":
                self.problems.add(address, '"rng" can only be used under "given"')
            else:
                self._known(name, address, offered)

    def _given(self, given: Given, waiting: tuple[Given, ...]) -> None:
        if given in waiting:
            circle = " -> ".join(g.name for g in (*waiting[waiting.index(given) :], given))
            self.problems.add(given.address, f"inputs are made from each other: {circle}")
        if given.address in self.used:
            return
        self.used.add(given.address)
        sources = self.case.sources(given)
        for name in free_names(given.text):
            if name in sources:
                self._given(sources[name], (*waiting, given))
            elif name != "rng":
                self._known(name, given.address, self.offered, given.text)
            elif self.assignment.spec.seed is None:
                text = f'inputs use "rng", so the assignment needs a "seed", such as {uuid4().hex}'
                self.problems.add(("seed",), text)

    def _known(self, name: str, address: Address, offered: Collection[str], text: str = "") -> None:
        if name in offered or name in _EVERYWHERE:
            return
        advice = did_you_mean(name, {*self.case.given, *offered} - {name})
        if text == name:
            advice += f". For text, write \"'{name}'\""
        elif not advice:
            advice = '. Define it under "given"'
        self.problems.add(address, f'unknown name "{name}" in case "{self.case.name}"{advice}')
