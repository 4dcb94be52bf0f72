"""Ways of hiding that a program was copied. Each changes a syntax tree in place."""

import ast
import random
import subprocess
import sys

from benchmarks.similar.trees import (
    Disguise,
    blocks,
    code,
    expression,
    fresh,
    functions,
    names,
    statements,
)

_MIRROR: dict[type, type[ast.cmpop]] = {
    ast.Lt: ast.Gt,
    ast.Gt: ast.Lt,
    ast.LtE: ast.GtE,
    ast.GtE: ast.LtE,
    ast.Eq: ast.Eq,
    ast.NotEq: ast.NotEq,
}


def rename(tree: ast.Module, rng: random.Random) -> None:
    for function in functions(tree):
        own = names(function, ast.Store) | {a.arg for a in function.args.args} - {"self"}
        new = {name: f"{fresh(rng)}_{index}" for index, name in enumerate(sorted(own))}
        for node in ast.walk(function):
            if isinstance(node, ast.Name):
                node.id = new.get(node.id, node.id)
            elif isinstance(node, ast.arg):
                node.arg = new.get(node.arg, node.arg)


def reorder(tree: ast.Module, rng: random.Random) -> None:
    definitions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    rng.shuffle(definitions)
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    rest = [node for node in tree.body if node not in definitions and node not in imports]
    tree.body = [*imports, *definitions, *rest]
    for block in blocks(tree):
        for index in range(len(block) - 1):
            one, other = block[index : index + 2]
            simple = isinstance(one, ast.Assign) and isinstance(other, ast.Assign)
            if simple and not names(one) & names(other):
                block[index : index + 2] = other, one


def mirror(tree: ast.Module, rng: random.Random) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in _MIRROR:
            node.ops = [_MIRROR[type(node.ops[0])]()]
            node.left, node.comparators = node.comparators[0], [node.left]
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            node.left, node.right = node.right, node.left


@statements(0.4)
def dead_statements(node: ast.stmt, rng: random.Random) -> list[ast.stmt]:
    return [*code(f"{fresh(rng)} = {rng.choice(['0', '[]', 'None', '1 + 2'])}"), node]


@statements(0.7)
def temporaries(node: ast.stmt, rng: random.Random) -> list[ast.stmt] | None:
    field = {ast.If: "test", ast.For: "iter"}.get(type(node), "value")
    if getattr(node, field, None) is None or isinstance(node, ast.Expr):
        return None
    name = fresh(rng)
    first = code(f"{name} = {ast.unparse(getattr(node, field))}")
    setattr(node, field, expression(name))
    return [*first, node]


@statements(0.8)
def other_loops(node: ast.stmt, rng: random.Random) -> list[ast.stmt] | None:
    if not isinstance(node, ast.For) or node.orelse:
        return None
    items, index = fresh(rng), fresh(rng)
    *start, loop = code(
        f"{items} = list({ast.unparse(node.iter)})\n{index} = 0\nwhile {index} < len({items}):\n"
        f" {ast.unparse(node.target)} = {items}[{index}]\n {index} += 1"
    )
    assert isinstance(loop, ast.While)
    loop.body += node.body
    return [*start, loop]


@statements(0.8)
def other_spellings(node: ast.stmt, rng: random.Random) -> list[ast.stmt] | None:
    match node:
        case ast.AugAssign(target, operator, value):
            whole = ast.BinOp(target, operator, value)
            return code(f"{ast.unparse(target)} = {ast.unparse(whole)}")
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(items), "append"), [last])):
            return code(f"{items} += [{ast.unparse(last)}]")
        case ast.If(test, yes, no) if no:
            return [ast.If(ast.UnaryOp(ast.Not(), test), no, yes)]
    return None


@statements(0.2)
def scaffolding(node: ast.stmt, rng: random.Random) -> list[ast.stmt]:
    wrapper = rng.choice(["if True: pass", "try: pass\nexcept MemoryError: raise", "assert 1"])
    (outer,) = code(wrapper)
    if not isinstance(outer, ast.If | ast.Try):
        return [outer, node]
    outer.body = [node]
    return [outer]


def helpers(tree: ast.Module, rng: random.Random) -> None:
    for function in functions(tree):
        if function in tree.body and rng.random() < 0.5:
            name, parameters = fresh(rng), ", ".join(a.arg for a in function.args.args)
            (helper,) = code(f"def {name}({parameters}): pass")
            assert isinstance(helper, ast.FunctionDef)
            helper.body, function.body = function.body, code(f"return {name}({parameters})")
            tree.body.insert(0, helper)


def false_guards(tree: ast.Module, rng: random.Random) -> None:
    """Early returns that never happen, though only running the code would show it."""
    for function in functions(tree):
        for parameter in function.args.args:
            test = rng.choice(["{} is Ellipsis", "isinstance({}, bytes)", "type({}) == complex"])
            function.body[:0] = code(f"if {test.format(parameter.arg)}: return {rng.randrange(9)}")


@statements(0.5)
def detours(node: ast.stmt, rng: random.Random) -> list[ast.stmt] | None:
    """Values pass through operations that change nothing."""
    if not isinstance(node, ast.Assign | ast.Return) or node.value is None:
        return None
    detour = rng.choice(["[{}][0]", "next(iter([{}]))", "dict(v={})['v']", "(lambda: {})()"])
    node.value = expression(detour.format(f"({ast.unparse(node.value)})"))
    return [node]


def boxes(tree: ast.Module, rng: random.Random) -> None:
    """Each function keeps one of its variables in a dictionary."""
    for function in functions(tree):
        own = sorted(names(function, ast.Store) - {a.arg for a in function.args.args})
        if own:
            chosen, box = rng.choice(own), fresh(rng)
            for node in ast.walk(function):
                if isinstance(node, ast.Name) and node.id == chosen:
                    node.id = f"{box}['{chosen}']"
            function.body[:0] = code(f"{box} = {{}}")


RENAMED: tuple[Disguise, ...] = (rename, reorder)
EVERYDAY: tuple[Disguise, ...] = (rename, reorder, mirror, dead_statements, temporaries)
REWRITTEN: tuple[Disguise, ...] = (other_loops, other_spellings, scaffolding, helpers, *EVERYDAY)


def disguised(disguises: tuple[Disguise, ...], source: str, rng: random.Random) -> str:
    for disguise in disguises:
        tree = ast.parse(source)
        disguise(tree, rng)
        source = ast.unparse(ast.fix_missing_locations(tree))
    lines = source.split("\n")
    commented = (line + f"  # {fresh(rng)}" * (line[-1:] == ":") for line in lines)
    return "\n".join(commented) + "\n"


def mixed(source: str, rng: random.Random) -> str:
    """Renamed and reordered, with each of the other everyday disguises half of the time."""
    further = (disguise for disguise in EVERYDAY[len(RENAMED) :] if rng.random() < 0.5)
    return disguised((*RENAMED, *further), source, rng)


def minified(source: str, rng: random.Random) -> str:
    """By python-minifier, which must be on the PATH. The scoring was not tuned to it."""
    return subprocess.check_output(["pyminify", "-"], input=source, text=True)


def linted(source: str, rng: random.Random) -> str:
    """Renamed, then rewritten by all of ruff's fixes. The scoring was not tuned to these."""
    options = ["--isolated", "--preview", "--select=ALL", "--fix-only", "--unsafe-fixes", "-q", "-"]
    command = [sys.executable, "-m", "ruff", "check", *options]
    return subprocess.check_output(command, input=disguised(RENAMED, source, rng), text=True)
