"""The keys that say how a value is judged: what they mean, and the faults in them."""

import ast
import itertools
import math
import re
from collections.abc import Iterator
from typing import Any

from numgrade.errors import did_you_mean
from numgrade.spec.problems import Address
from numgrade.spec.schema import RETURNS, Calling, RuleSpec

_SYMMETRIES = {"sign": "sign", "signs": "sign", "scale": "scale", "scales": "scale"}
_SYMMETRIES |= {"label": "labels", "labels": "labels"}
_OF_TEXT = ("case", "spacing", "wording")
_FILLERS = ("of", "for", "per", "by", "in", "each", "every", "the")


def inherited(*layers: RuleSpec) -> RuleSpec:
    """The nearest layer, given first, wins for each key, and for each key of each part."""
    values: dict[str, Any] = {}
    for key in RuleSpec.__struct_fields__:
        values[key] = next((v for s in layers if (v := getattr(s, key)) is not None), None)
    named = [layer.parts for layer in layers if layer.parts]
    names = dict.fromkeys(itertools.chain(*named))
    values["parts"] = {n: inherited(*(parts[n] for parts in named if n in parts)) for n in names}
    return RuleSpec(**values)


def parse_up_to(text: str) -> tuple[str, str]:
    """What may differ, and for each "row" or "column" if not for the whole."""
    words = [word for word in re.split(r"[\s_-]+", text.lower()) if word not in _FILLERS]
    each = [word.removesuffix("s") for word in words if word.removesuffix("s") in ("row", "column")]
    rest = [word for word in words if word.removesuffix("s") not in each]
    if len(rest) == 1 and rest[0] in _SYMMETRIES and len(each) <= 1:
        return _SYMMETRIES[rest[0]], "".join(each)
    if len(words) == 1 and words[0] in _OF_TEXT:
        return words[0], ""
    raise ValueError(
        f'"up_to" should be sign, scale or labels, perhaps "of each row" or "of each column"; '
        f'or for text, case, spacing or wording. It is "{text}".'
    )


def parse_rungs(text: str, at_most: bool) -> tuple[tuple[float, float], ...]:
    """Each threshold with its share of the points, easiest first."""
    try:
        given = ast.literal_eval(text)
        if not isinstance(given, dict):
            steps = sorted(
                map(float, given if isinstance(given, list) else [given]), reverse=at_most
            )
            given = {step: number / len(steps) for number, step in enumerate(steps, 1)}
        rungs = sorted(((float(k), float(v)) for k, v in given.items()), reverse=at_most)
    except (ValueError, TypeError, OverflowError):
        rungs = []
    if not rungs or not all(math.isfinite(threshold) for threshold, _ in rungs):
        raise ValueError(
            "a threshold should be a number, a list of numbers, or thresholds with their shares of "
            "the points, as in {0.8: 0.5, 0.9: 1}"
        )
    shares = [0, *(share for _, share in rungs)]
    if shares[-1] != 1 or any(low >= high for low, high in itertools.pairwise(shares)):
        raise ValueError("each harder threshold should earn a larger share, and the hardest 1")
    return tuple(rungs)


def faults(layer: Calling, address: Address) -> Iterator[tuple[Address, str]]:
    """Those that one question or one case has by itself."""
    yield from _rule_faults(layer, address)
    if layer.at_least is not None and layer.at_most is not None:
        yield (*address, "at_most"), 'give "at_least" or "at_most". For a range, use "check".'
    for key in ("at_least", "at_most"):
        try:
            parse_rungs(getattr(layer, key) or "0", key == "at_most")
        except ValueError as error:
            yield (*address, key), str(error)


def _rule_faults(spec: RuleSpec, address: Address) -> Iterator[tuple[Address, str]]:
    try:
        parse_up_to(spec.up_to or "sign")
    except ValueError as error:
        yield (*address, "up_to"), str(error)
    if spec.returns and spec.returns not in RETURNS:
        advice = did_you_mean(spec.returns, RETURNS) or f" (valid: {', '.join(RETURNS)})"
        yield (*address, "returns"), f'unknown type "{spec.returns}"{advice}'
    for name, part in (spec.parts or {}).items():
        yield from _rule_faults(part, (*address, "parts", name))
