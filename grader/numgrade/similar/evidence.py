"""What two submissions have in common, as marked lines of their code."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from numgrade.similar.flow import Computed
from numgrade.similar.ranking import Comparison, Pair
from numgrade.similar.traits import OTHER, SPELLING, WORDING, Line, Traits, line_trait

_MOST_LINES, _LONGEST_LINE = 200, 400


class Row(NamedTuple):
    """One line of code as the page shows it."""

    number: int
    text: str
    mark: str
    """ "rare", "usual" for a match that many share, or empty."""


class Excerpt(NamedTuple):
    """One submission's side of a section."""

    files: list[tuple[str, list[Row]]]
    """By the text's label."""
    left_out: int


class Section(NamedTuple):
    """One part of the assignment in which the two share something uncommon."""

    part: str
    alike: float
    """The share of the smaller one's traits that the other holds too."""
    others: int
    """How many other submissions hold even the rarest of what these two share."""
    sides: list[Excerpt]


class Evidence(NamedTuple):
    sections: list[Section]
    unremarkable: list[str]
    """The parts in which they share nothing uncommon."""
    wrong: list[tuple[str, int]]
    """The questions with the same rare wrong values, each with how many others gave those."""


def evidence(
    comparison: Comparison, pair: Pair, both: tuple[Traits, Traits], given: set[int]
) -> Evidence:
    """What a pair shares, the rarest first. `given` holds the starter's traits."""
    held: tuple[dict[str, set[int]], ...] = (defaultdict(set), defaultdict(set))
    worked: tuple[dict[str, list[Computed]], ...] = (defaultdict(list), defaultdict(list))
    for traits, keys, steps in zip(both, held, worked, strict=True):
        for name, step in traits.steps():
            if step.value.keys[-1] not in given:
                steps[comparison.part_of(name)].append(step)
        for name, own in traits.parts.items():
            keys[comparison.part_of(name)] |= own - given
    sections, unremarkable = [], []
    for name, part in comparison.parts.items():
        if name == SPELLING:
            continue
        first, second = held[0][name], held[1][name]
        shared = first & second
        holders = part.uncommon(shared)
        rare = {key for key, count in holders.items() if count <= comparison.many}
        sides = [
            _excerpt(traits, _marks(traits, steps[name], name, shared, rare), given)
            for traits, steps in zip(both, worked, strict=True)
            if holders
        ]
        if sides and all(side.files for side in sides):
            alike = len(shared) / min(len(first), len(second))
            sections.append(Section(name, alike, min(holders.values()) - 2, sides))
        elif name not in (OTHER, WORDING):
            unremarkable.append(name)
    wrong = [
        (question, len(who) - 2)
        for (question, _), who in comparison.wrong.items()
        if pair.first in who and pair.second in who
    ]
    return Evidence(sorted(sections, key=lambda s: (s.others, -s.alike)), unremarkable, wrong)


def _marks(
    traits: Traits, steps: list[Computed], name: str, shared: set[int], rare: set[int]
) -> dict[Line, str]:
    """The lines to show of one part: whole functions, or else single statements."""
    if name == WORDING:
        return {line: "rare" for line, key in traits.lines() if key in rare}
    marks: dict[Line, str] = {}
    for label, holder in dict.fromkeys((s.label, s.function or s.node) for s in steps):
        marks.update(((label, number), "") for number in _lines(holder))
    for step in steps:
        keys = step.value.keys
        if keys[2] in shared or keys[1] in rare:
            mark = "usual" if rare.isdisjoint(keys[1:]) else "rare"
            marks.update(((step.label, number), mark) for number in _heading(step.node))
    return marks


def _lines(node: ast.stmt | ast.expr) -> Iterator[int]:
    """A node's line numbers, without its docstring, which is most often the starter's."""
    numbers = range(node.lineno, (node.end_lineno or node.lineno) + 1)
    if isinstance(node, ast.FunctionDef) and ast.get_docstring(node, clean=False):
        return (number for number in numbers if number not in {*_lines(node.body[0])})
    return iter(numbers)


def _heading(node: ast.stmt) -> Iterator[int]:
    """A simple statement's lines, or those before a block."""
    head = getattr(node, "test", None) or getattr(node, "iter", None)
    return _lines(head or node) if head or not hasattr(node, "body") else iter([node.lineno])


def _excerpt(traits: Traits, marks: dict[Line, str], given: set[int]) -> Excerpt:
    """The lines to show, without blank ones and the starter's comments."""
    order = {label: index for index, label in enumerate(traits.code.texts)}
    lines = sorted(marks, key=lambda line: (order[line[0]], line[1]))
    files = []
    for label, group in groupby(lines[:_MOST_LINES], key=lambda line: line[0]):
        text = dict(enumerate(traits.code.texts[label].split("\n"), 1))
        rows = [Row(n, text.get(n, "")[:_LONGEST_LINE], marks[label, n]) for _, n in group]
        files.append((label, [row for row in rows if _is_worth_showing(row.text, given)]))
    return Excerpt(files, len(lines[_MOST_LINES:]))


def _is_worth_showing(text: str, given: set[int]) -> bool:
    return bool(text.strip()) and not (text.lstrip()[0] == "#" and line_trait(text) in given)
