"""The packages that an expression may name."""

import ast
import re
from collections.abc import Collection, Iterable
from functools import cache

from numgrade.libraries import installed
from numgrade.wire.messages import ALIASES


@cache
def importable(requirements: tuple[str, ...]) -> frozenset[str]:
    """SciPy and each requirement, under the names that they are imported by."""
    names = {"scipy"}
    for requirement in requirements:
        project = re.split(r"[^\w.-]", requirement)[0]
        plain = project.lower().replace("-", "_")
        names |= {plain} if installed(plain.partition(".")[0]) else _of(project) or {plain}
    return frozenset(names | {a for a, full in ALIASES.items() if full.partition(".")[0] in names})


def _of(project: str) -> set[str]:
    """Such as sklearn for scikit-learn."""
    from importlib import metadata

    found = set()
    for distribution in metadata.distributions(name=project):
        lines = (distribution.read_text("RECORD") or "").splitlines()
        found |= {re.split(r"/|\.py,", line)[0] for line in lines}
    return {name for name in found if name.isidentifier() and not name.startswith("_")}


def named_in(expressions: Iterable[str], packages: Collection[str]) -> tuple[str, ...]:
    """The dotted names in the expressions that start with one of `packages`."""
    found: dict[str, None] = {}
    for node in (
        n for text in expressions if packages for n in ast.walk(ast.parse(text, mode="eval"))
    ):
        parts = []
        while isinstance(node, ast.Attribute):
            parts.append(node.attr)
            node = node.value
        if isinstance(node, ast.Name) and node.id in packages:
            found[".".join([node.id, *reversed(parts)])] = None
    return tuple(name for name in found if not any(o.startswith(f"{name}.") for o in found))
