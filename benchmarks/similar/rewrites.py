"""Disguises that rewrite what a program says, not only its names and order."""

import ast
import copy
import json
import random
from collections.abc import Callable

from benchmarks.similar.trees import Disguise, code, fresh, functions, names, statements, text

_OPERATORS = {
    ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne",
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv",
}  # fmt: skip


def _expressions(rewrite: Callable[[ast.expr, random.Random], str | None]) -> Disguise:
    """Makes a disguise of a rule that gives the text to put in the place of an expression."""

    def disguise(tree: ast.Module, rng: random.Random) -> None:
        class Rewriter(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> ast.AST:
                self.generic_visit(node)
                is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
                if isinstance(node, ast.expr) and is_read and (new := rewrite(node, rng)):
                    return ast.parse(new, mode="eval").body
                return node

        for function in functions(tree):
            function.body = [*map(Rewriter().visit, function.body)]  # type: ignore[list-item]

    disguise.__name__ = rewrite.__name__
    return disguise


@statements(0.9)
def comprehensions(node: ast.stmt, rng: random.Random) -> list[ast.stmt] | None:
    """Loops become comprehensions, `sum`, `any` or `next`, and comprehensions become loops."""
    match node:
        case ast.Return(ast.ListComp(each, [ast.comprehension(target, source, tests)])):
            out, test = fresh(rng), " and ".join(map(text, tests)) or "True"
            head = f"for {ast.unparse(target)} in {text(source)}:\n if {test}:"
            return code(f"{out} = []\n{head} {out}.append({text(each)})\nreturn {out}")
        case ast.For(target, source, [inner], []):
            clause, test = f"for {ast.unparse(target)} in {text(source)}", ""
        case _:
            return None
    if isinstance(inner, ast.If) and len(inner.body) == 1 and not inner.orelse:
        test, inner = text(inner.test), inner.body[0]
    both = clause + f" if {test}" * bool(test)
    match inner:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(items), "append"), [last])):
            return code(f"{items}.extend({text(last)} {both})")
        case ast.AugAssign(ast.Name(items), ast.Add(), ast.Tuple([last])):
            return code(f"{items} += tuple({text(last)} {both})")
        case ast.AugAssign(ast.Name(total), ast.Add(), ast.Constant(1)):
            return code(f"{total} += " + rng.choice([f"sum(1 {both})", f"len([1 {both}])"]))
        case ast.Return(ast.Constant(answer)) if test:
            return code(f"if any({test} {clause}): return {answer!r}")
        case ast.Return(answer) if answer:
            hit = fresh(rng)
            found = f"{hit} = next(({text(answer)} {both}), None)"
            return code(f"{found}\nif {hit} is not None: return {hit}")
    return None


def split(tree: ast.Module, rng: random.Random) -> None:
    """Tests and loops move to functions of their own, which hand back what they changed."""
    for function in [f for f in functions(tree) if f in tree.body]:
        known = {a.arg for a in function.args.args}
        inner = [n for n in ast.walk(function) if isinstance(n, ast.FunctionDef)][1:]
        own = known | names(function, ast.Store) | {a.arg for n in inner for a in n.args.args}
        own |= {n.name for n in inner}
        known |= {n.name for n in inner if n in function.body}
        for branch in [n for n in ast.walk(function) if isinstance(n, ast.If)]:
            call = f"{fresh(rng)}({', '.join(sorted(names(branch.test) & own))})"
            tree.body[:0] = code(f"def {call}: return {text(branch.test)}")
            branch.test = ast.parse(call, mode="eval").body
        for index, node in enumerate(function.body):
            leaves = any(isinstance(n, ast.Return) for n in ast.walk(node))
            if isinstance(node, ast.For | ast.While) and not leaves:
                if used := sorted(names(node) & known):
                    call, back = f"{fresh(rng)}({', '.join(used)})", ", ".join(used[::-1])
                    (helper,) = code(f"def {call}: return {back}")
                    assert isinstance(helper, ast.FunctionDef)
                    helper.body.insert(0, node)
                    tree.body.insert(0, helper)
                    function.body[index] = code(f"{back} = {call}")[0]
            elif isinstance(node, ast.Assign):
                known |= names(node, ast.Store)


def merged(tree: ast.Module, rng: random.Random) -> None:
    """A function that called another holds its own copy of it, under a new name."""
    tops = {node.name: copy.deepcopy(node) for node in functions(tree)}
    for function in functions(tree):
        for name in sorted(names(function) & tops.keys() - {function.name}):
            function.body.insert(0, inner := copy.deepcopy(tops[name]))
            inner.name = fresh(rng)
            for node in ast.walk(function):
                if isinstance(node, ast.Name) and node.id == name:
                    node.id = inner.name


@_expressions
def constants(node: ast.expr, rng: random.Random) -> str | None:
    match node:
        case ast.Constant(bool(truth)):
            return rng.choice([f"bool({truth:d})", f"1 == {truth:d}", f"not {not truth}"])
        case ast.Constant(int(n)):
            spellings = ["{} * 1", "int({})", "int('{}')", "+{}", "len('x' * {})", "{} * 2 // 2"]
            return rng.choice(spellings).format(n)
        case ast.List([]):
            return rng.choice(["list()", "[None] * 0", "list(())"])
        case ast.Tuple([]):
            return rng.choice(["tuple()", "tuple([])"])
    return None


def library_calls(tree: ast.Module, rng: random.Random) -> None:
    """Operators and common calls become others that do the same."""
    _other_calls(tree, rng)
    tree.body[:0] = code("import operator")


@_expressions
def _other_calls(node: ast.expr, rng: random.Random) -> str | None:
    if rng.random() < 0.3:
        return None
    match node:
        case ast.Compare(one, [ast.In() | ast.NotIn() as sense], [items]):
            count = f"list({text(items)}).count({text(one)})"
            return f"{count} > 0" if isinstance(sense, ast.In) else f"{count} == 0"
        case ast.Compare(left, [op], [right]) | ast.BinOp(left, op, right) if (
            type(op) in _OPERATORS
        ):
            return f"operator.{_OPERATORS[type(op)]}({text(left)}, {text(right)})"
        case ast.Call(ast.Name("len"), [items]):
            return rng.choice(["{}.__len__()", "sum(1 for _ in {})"]).format(text(items))
        case ast.Call(ast.Attribute(items, "append"), [last]):
            spellings = ["{0}.insert(len({0}), {1})", "{0}.extend(({1},))"]
            return rng.choice(spellings).format(text(items), text(last))
        case ast.Call(ast.Attribute(items, "remove"), [one]):
            return f"{text(items)}.pop({text(items)}.index({text(one)}))"
        case ast.Call(ast.Name("max" | "min" as which), [items], []):
            return f"sorted({text(items)})[{-(which == 'max')}]"
        case ast.Call(ast.Name("range"), [end]):
            return f"range(0, {text(end)}, 1)"
        case ast.Subscript(items, ast.Constant(int(place))):
            return f"operator.itemgetter({place})({text(items)})"
    return None


@statements(0.9)
def flags(node: ast.stmt, rng: random.Random) -> list[ast.stmt] | None:
    """A loop's test moves into its body, and a return from a loop waits until after it."""
    match node:
        case ast.While(test, body, []):
            return [ast.While(ast.Constant(True), code(f"if not {text(test)}: break") + body, [])]
        case ast.For(body=[*_, ast.If(body=[ast.Return(answer)]) as last], orelse=[]) if answer:
            done, kept = fresh(rng), fresh(rng)
            last.body = code(f"{done} = True\n{kept} = {text(answer)}\nbreak")
            return [*code(f"{done} = False"), node, *code(f"if {done}: return {kept}")]
    return None


@statements(0.5)
def live_padding(node: ast.stmt, rng: random.Random) -> list[ast.stmt] | None:
    """Statements that do nothing, though the result seems to depend on them."""
    if not isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Return):
        return None
    size = fresh(rng)
    work = rng.choice(["len(dir())", "id(None) % 7", "abs(hash('a'))", "sum(range(4))"])
    *start, guard = code(f"{size} = {work} + {rng.randrange(9)}\nif {size} >= 0: pass")
    assert isinstance(guard, ast.If)
    guard.body = [node]
    return [*start, guard]


def indirection(tree: ast.Module, rng: random.Random) -> None:
    """The work moves into a class, or under another name, and the asked-for name points there."""
    for function in [f for f in functions(tree) if f in tree.body]:
        name, other, box = function.name, fresh(rng), fresh(rng).title()
        place, given = tree.body.index(function), ", ".join(a.arg for a in function.args.args)
        function.name, style = other, rng.randrange(3)
        if style == 0:
            tree.body[place + 1 : place + 1] = code(f"{name} = {other}")
            continue
        if style == 1:
            function.decorator_list = [ast.Name("staticmethod")]
        else:
            function.args.args.insert(0, ast.arg("self"))
        call = f"{box}{'()' * (style == 2)}.{other}({given})"
        holder, front = code(f"class {box}: pass\ndef {name}({given}): return {call}")
        assert isinstance(holder, ast.ClassDef)
        holder.body = [function]
        tree.body[place : place + 1] = holder, front


def notebook(source: str) -> str:
    """Each definition in a cell of its own, among prose and a magic."""
    blank: dict[str, object] = {
        "cell_type": "code",
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    cells = [blank | {"source": "%load_ext autoreload"}]
    for node in code(source):
        cells.append({"cell_type": "markdown", "metadata": {}, "source": "## Next"})
        cells.append(blank | {"source": ast.get_source_segment(source, node)})
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})
