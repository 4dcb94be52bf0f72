"""Loops as values, so that a loop, a comprehension and a built-in that do one job are one value."""

from typing import NamedTuple

from numgrade.similar import graph
from numgrade.similar.graph import EMPTY, FALSE, TRUE, Value, number

CARRIED = "carried"
"""The label of a variable at the top of a loop, whose one part is its value before the loop."""


class Collected(NamedTuple):
    """A list that a loop builds: `[each for ... while running if wanted]`."""

    running: Value
    wanted: Value
    each: Value
    label: str


def carried(start: Value, depth: int) -> Value:
    """A variable at the top of a loop that lies inside `depth` others."""
    return Value(f"{CARRIED} {depth}", start)


def ever(running: Value, test: Value) -> Value:
    """Whether `test` holds in any turn of a loop."""
    return Value("ever", running, test)


def outcome(running: Value, broken: Value, top: Value | None, bottom: Value) -> Value:
    """A variable after a loop, from what it is at the top and the bottom of one turn."""
    if top is None and broken is not FALSE:
        return bottom
    if top and bottom.label == "if" and top in bottom.parts[1:]:
        test, yes, no = bottom.parts
        test, found = (test, yes) if no is top else (graph.negate(test), no)
        if found in (TRUE, FALSE) or graph.same(test, broken):  # the loop is a search
            return graph.choose(ever(running, test), found, top.parts[0])
    return Value("loop", graph.both(running, graph.negate(broken)), bottom)


def collected(items: Value) -> Collected | None:
    """The parts of a list that a loop builds by appending, or None for any other value."""
    if items.label != "loop" or len(items.parts) != 2:
        return None
    running, step = items.parts
    wanted = TRUE
    if step.label == "if":
        test, yes, no = step.parts
        wanted, step = (test, yes) if no.label.startswith(CARRIED) else (graph.negate(test), no)
    match step.parts if step.label == "+" else ():
        case [top, Value(label="[]", parts=[each])] if top.parts == (EMPTY,):
            return Collected(running, wanted, each, top.label)
    return None


def total(items: Value) -> Value:
    found = collected(items)
    return _added_up(found, found.each) if found else Value("sum", items)


def length(items: Value) -> Value:
    found = collected(items)
    return _added_up(found, number(1)) if found else graph.length(items)


def _added_up(found: Collected, each: Value) -> Value:
    """The sum of `each` over the items collected, as the loop that would add it up."""
    if found.wanted is TRUE and each.number == 1 and found.running.label == "<":
        counter, end = found.running.parts
        if counter.parts == (number(0),):
            return end
    top = Value(found.label, number(0))
    top.next = graph.choose(found.wanted, graph.add(top, each), top)
    return Value("loop", found.running, top.next)


def any_of(items: Value) -> Value:
    found = collected(items)
    return (
        ever(found.running, graph.both(found.wanted, found.each)) if found else Value("any", items)
    )


def all_of(items: Value) -> Value:
    if not (found := collected(items)):
        return Value("all", items)
    return graph.negate(ever(found.running, graph.both(found.wanted, graph.negate(found.each))))


def first(items: Value, default: Value | None = None) -> Value:
    if not (found := collected(items)):
        return graph.item(items, number(0))
    return graph.choose(ever(found.running, found.wanted), found.each, default or found.each)
