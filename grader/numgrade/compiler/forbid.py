"""Checks that each entry of `forbid` means something, and finds those that are methods."""

import builtins
import keyword
import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from numgrade.analysis.library import LIBRARIES
from numgrade.compiler.evaluator import ReferenceEvaluator
from numgrade.errors import did_you_mean, nearest
from numgrade.libraries import installed
from numgrade.spec.problems import Address, Problems
from numgrade.wire.messages import Outcome
from numgrade.wire.values import unpack

_ALIASES = {"np": "numpy", "pd": "pandas", "sp": "scipy", "plt": "matplotlib.pyplot"}
_OWNERS = {"np": np, "math": math, "list": list, "str": str, "dict": dict, "np.ndarray": np.ndarray}
_IN_OTHER_VERSIONS = frozenset(
    "trapz trapezoid in1d row_stack mat product cumproduct alltrue sometrue round_ msort simps "  # noqa: SIM905
    "cumtrapz romberg quadrature derivative interp2d append as_matrix applymap".split()
)
"""Functions that only some versions of NumPy, SciPy or pandas have. A student's may be one."""
_LOOK_UP = """(lambda find: [isinstance(find(owner), type), dir(find(owner))])(
    __import__("pkgutil").resolve_name
)"""


def full_names(names: list[str]) -> tuple[str, ...]:
    parts = (name.partition(".") for name in names)
    return tuple(_ALIASES.get(first, first) + dot + rest for first, dot, rest in parts)


def forbidden_methods(evaluator: ReferenceEvaluator, problems: Problems) -> tuple[str, ...]:
    methods = []
    for address, written, name in _entries(evaluator):
        first, (owner, _, last) = name.partition(".")[0], name.rpartition(".")
        assignment = evaluator.assignment
        own = first in assignment.modules or first in assignment.outline.packages
        advice: str | None = None
        if name in ("for", "while"):
            continue
        if not (own or hasattr(builtins, first) or installed(first)):
            advice = _if_no_package(first, assignment.outline.names)
        elif owner:
            prefix = "builtins." if hasattr(builtins, first) and not own else ""
            is_class, members = _look_up(evaluator, prefix + owner)
            methods += [name] if is_class else []
            if (
                last not in {*members, *_IN_OTHER_VERSIONS}
                and not _look_up(evaluator, prefix + name)[1]
            ):
                advice = did_you_mean(last, members)
        if advice is not None:
            problems.add(address, f'"{written}" names nothing that can be forbidden{advice}')
    return tuple(dict.fromkeys(methods))


def _entries(evaluator: ReferenceEvaluator) -> Iterator[tuple[Address, str, str]]:
    spec = evaluator.assignment.spec
    lists: dict[Address, list[str]] = {("forbid",): spec.forbid}
    lists |= {("questions", name, "forbid"): q.forbid for name, q in spec.questions.items()}
    for address, names in lists.items():
        for index, pair in enumerate(zip(names, full_names(names), strict=True)):
            yield (*address, index), *pair


def _if_no_package(name: str, own: frozenset[str]) -> str | None:
    """Advice, unless it may well be a package that only students have."""
    if keyword.iskeyword(name):
        return ". Of Python's keywords, only for and while can be"
    if name in LIBRARIES:
        return None
    if owners := [f"{label}.{name}" for label, owner in _OWNERS.items() if hasattr(owner, name)]:
        return f". Write it in full, as {' or '.join(owners)}"
    if name in own:
        return ": it is the student's own"
    slip = nearest(name, {*vars(builtins), *LIBRARIES})
    return f' (did you mean "{slip}"?)' if slip and _one_slip_apart(name, slip) else None


def _one_slip_apart(word: str, other: str) -> bool:
    letters, others = Counter(word), Counter(other)
    return (letters - others).total() + (others - letters).total() <= 1


def _look_up(evaluator: ReferenceEvaluator, dotted: str) -> tuple[bool, list[str]]:
    """Whether it is a class, and its members. It has none if there is no such thing."""
    outcome = evaluator.runner.call(evaluator.call(_LOOK_UP, {"owner": dotted}), evaluator.limits)
    if isinstance(outcome, Outcome) and outcome.value:
        is_class, members = unpack(outcome.value)
        return is_class, members
    return False, []
