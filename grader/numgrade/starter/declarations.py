"""The signatures and docstrings of what students must write, and nothing else of the reference."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from numgrade.analysis.scopes import Modules, Scope
from numgrade.parsing.syntax import DEFINITIONS
from numgrade.starter.constants import standalone

Function = ast.FunctionDef | ast.AsyncFunctionDef
_NOTES = re.compile(r"^[ \t]*Notes[ \t]*\n[ \t]*-{3,}[ \t]*$", re.MULTILINE)
_DECORATORS = re.compile(r"property|staticmethod|classmethod|\w+\.(setter|deleter)")


@dataclass(frozen=True)
class Declaration:
    name: str
    header: str
    """The `def` or `class` line, after any decorator lines. Empty for a variable."""
    doc: str = ""
    methods: tuple["Declaration", ...] | None = None
    """None for a function."""
    path: str = ""
    """The reference's file that has it."""


Located = dict[str, dict[str, tuple[Scope, str]]]
"""By question, then by each name that it needs: the module that has it, and its name there."""


def declarations(located: Located, modules: Modules) -> dict[str, tuple[Declaration, ...]]:
    """By question, what it is the first to need. A question always declares its namesake."""
    namesakes = {needs[question] for question, needs in located.items() if question in needs}
    declared: set[tuple[Scope, str]] = set()
    result = {}
    for question, needs in located.items():
        new = {
            need: where
            for need, where in needs.items()
            if need == question or where not in declared | namesakes
        }
        declared.update(new.values())
        result[question] = tuple(
            replace(_declare(name, modules, scope), path=scope.unit.source.path)
            for scope, name in new.values()
        )
    return result


def _declare(name: str, modules: Modules, scope: Scope) -> Declaration:
    found = modules.definition(name, scope)
    written = [b for b in scope.bindings.get(name, ()) if isinstance(b.value, DEFINITIONS)]
    node, site, _ = written[-1] if written else found or (None, None, None)
    if site and isinstance(node, ast.ClassDef):
        return _class(name, node, modules, site.scope)
    if site and isinstance(node, Function):
        return _function(name, node, modules, site.scope)
    return Declaration(name, "")


def _doc(node: Function | ast.ClassDef) -> str:
    return _NOTES.split(ast.get_docstring(node) or "")[0].strip()


def _function(name: str, node: Function, modules: Modules, scope: Scope) -> Declaration:
    def annotation(written: ast.expr | None) -> str:
        # A quoted annotation may name a private class.
        if written is None or any(_is_text(part) for part in ast.walk(written)):
            return ""
        resolved = standalone(written, modules, scope)
        return ast.unparse(resolved) if resolved else ""

    def parameter(arg: ast.arg, default: ast.expr | None = None, stars: str = "") -> str:
        kind = annotation(arg.annotation)
        text = f"{stars}{arg.arg}: {kind}" if kind else f"{stars}{arg.arg}"
        if default is None:
            return text
        value = ast.unparse(standalone(default, modules, scope) or ast.Constant(None))
        return f"{text} = {value}" if kind else f"{text}={value}"

    args = node.args
    positional = [*args.posonlyargs, *args.args]
    required: list[ast.expr | None] = [None] * (len(positional) - len(args.defaults))
    parts = list(map(parameter, positional, [*required, *args.defaults]))
    if args.posonlyargs:
        parts.insert(len(args.posonlyargs), "/")
    if args.vararg or args.kwonlyargs:
        parts.append(parameter(args.vararg, stars="*") if args.vararg else "*")
    parts += map(parameter, args.kwonlyargs, args.kw_defaults)
    if args.kwarg:
        parts.append(parameter(args.kwarg, stars="**"))
    returns = f" -> {kind}" if (kind := annotation(node.returns)) else ""
    decorators = [d for d in map(ast.unparse, node.decorator_list) if _DECORATORS.fullmatch(d)]
    lines = [*(f"@{d}" for d in decorators), f"def {name}({', '.join(parts)}){returns}:"]
    return Declaration(name, "\n".join(lines), _doc(node))


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _class(name: str, node: ast.ClassDef, modules: Modules, scope: Scope) -> Declaration:
    """A class of the reference's own is not a base that students have, so its methods move in."""
    own = [
        _function(method.name, method, modules, scope)
        for method in _members(node)
        if not method.name.startswith("_") or method.name.endswith("__")
        if method.name != "__post_init__"
    ]
    bases = []
    for base in node.bases:
        found = modules.definition(base.id, scope) if isinstance(base, ast.Name) else None
        if found and isinstance(found.value, ast.ClassDef) and found.value is not node:
            overridden = {method.name for method in own}
            inherited = _class(name, found.value, modules, found.site.scope).methods or ()
            own += [method for method in inherited if method.name not in overridden]
        elif resolved := standalone(base, modules, scope):
            bases.append(ast.unparse(resolved))
    header = f"class {name}({', '.join(bases)}):" if bases else f"class {name}:"
    methods = sorted(own, key=lambda method: method.name != "__init__")
    return Declaration(name, header, _doc(node), tuple(methods))


def _members(node: ast.ClassDef) -> Iterator[Function]:
    """Its methods, with the `__init__` that a dataclass or a named tuple would be given."""
    methods = [member for member in node.body if isinstance(member, Function)]
    marks = " ".join(map(ast.unparse, [*node.decorator_list, *node.bases]))
    if re.search("dataclass|NamedTuple", marks) and all(m.name != "__init__" for m in methods):
        yield _init_from_fields(node)
    yield from methods


def _init_from_fields(node: ast.ClassDef) -> ast.FunctionDef:
    init = ast.parse("def __init__(self): ...").body[0]
    assert isinstance(init, ast.FunctionDef)
    for member in node.body:
        if not (isinstance(member, ast.AnnAssign) and isinstance(member.target, ast.Name)):
            continue
        if re.search(r"ClassVar|KW_ONLY|init=False", ast.unparse(member)):
            continue
        default = member.value
        if isinstance(default, ast.Call):
            default = next((k.value for k in default.keywords if k.arg == "default"), default)
        init.args.args.append(ast.arg(member.target.id, member.annotation))
        if default or init.args.defaults:
            init.args.defaults.append(default or ast.Constant(None))
    return init
