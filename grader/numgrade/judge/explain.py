"""What happened, with the values. On a hidden case none of this reaches the student."""

import re
from typing import Any

import numpy as np

from numgrade.judge.difference import Difference
from numgrade.judge.numbers import excess
from numgrade.judge.show import describe, number, shorten, show
from numgrade.records.suite import Case
from numgrade.wire.messages import Failure

_MAX_FRAMES = 12


def explain(difference: Difference, case: Case) -> str:
    first = _first_fault(difference, case)
    return f"{first} {difference.cells()}" if difference.cells else first


def _first_fault(difference: Difference, case: Case) -> str:
    got, expected = difference.got, difference.expected
    subject = _subject(difference.path, bool(case.entries))
    if difference.kind == "other":
        return f"{subject} {difference.message}"
    if difference.kind == "type":
        return f"{subject} is {describe(got)}; expected {describe(expected)}."
    if difference.kind == "shape":
        return f"{subject} {_has_shape(got)}; expected {_shape(expected)}."
    if difference.kind == "length":
        return f"{subject} has {len(got)} items; expected {len(expected)}."
    if difference.kind == "keys":
        return f"{subject} has the keys {show(list(got))}; expected {show(list(expected))}."
    if not difference.numeric:
        return f"{subject} is {show(got, 1)}; expected {show(expected, 1)}."
    ratios = np.asarray(excess(got, expected, difference.rule))
    worst = np.unravel_index(ratios.argmax(), ratios.shape)
    values = _apart(got[worst].item(), expected[worst].item())
    if not worst:
        return f"{subject} is {values}."
    count = f"{(ratios > 1).sum()} of {ratios.size} elements"
    place = show(difference.place(int(worst[0])), 1) if difference.place else [*map(int, worst)]
    return f"{subject} is wrong in {count}. The worst, at {place}, is {values}."


def _apart(got: Any, expected: Any) -> str:
    """With enough digits to show that they differ."""
    digits = next((d for d in (7, 11) if number(got, d) != number(expected, d)), 17)
    return f"{number(got, digits)}; expected {number(expected, digits)}"


def _subject(path: tuple[Any, ...], compared: bool) -> str:
    start, rest = (path[0], path[1:]) if compared and path else ("The result", path)
    if rest and not compared:
        start = "result"
    return f"{start}{''.join(f'[{show(key, 1)}]' for key in rest)}"


def _shape(array: Any) -> str:
    return f"shape {array.shape}" if array.ndim else "a single number"


def _has_shape(array: Any) -> str:
    return f"{'has' if array.ndim else 'is'} {_shape(array)}"


def exception_line(failure: Failure) -> str:
    kind = shorten(failure.kinds[0], 100) if failure.kinds else "Error"
    return f"{kind}: {shorten(failure.text, 1000)}" if failure.text else kind


def traceback_text(failure: Failure, sources: dict[str, str]) -> str:
    """The program's own frames, each once, and what the names in the failing line held."""
    own = [frame for frame in failure.frames if frame[0] in sources]
    frames = list(dict.fromkeys(reversed(own)))[:_MAX_FRAMES][::-1]
    lines, code = [], ""
    for source, line, function in frames:
        lines.append(f"{source}, line {line}, in {shorten(function, 100)}")
        if 0 < line <= sources[source].count("\n") + 1:
            code = sources[source].split("\n", line)[line - 1]
            lines.append(f"    {shorten(code.strip(), 300)}")
    used = re.findall(r"(?<![\w.])(?:self\.)?\w+", code.partition("#")[0][:300])
    held = dict(failure.held)
    if facts := [
        f"{name} {shorten(held[name], 60)}" for name in dict.fromkeys(used) if name in held
    ]:
        lines.append(f"There, {'; '.join(facts)}.")
    if len(own) > len(frames):
        lines.insert(0, "(repeated frames are left out)")
    return "\n".join(lines)
