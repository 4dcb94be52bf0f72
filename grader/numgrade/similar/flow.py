"""Follows statements, without running them, to the values that they compute.

Both sides of an `if` are followed and joined, a loop's body is followed once, and a helper
function is followed where it is called. What no result depends on is left out of the graph.
"""

import ast
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from numgrade.parsing.syntax import FUNCTIONS
from numgrade.similar import graph, loops
from numgrade.similar.expressions import MODULE, Expressions, variable
from numgrade.similar.graph import FALSE, NONE, TRUE, Function, Value, leaf, number
from numgrade.similar.spellings import operate


class Computed(NamedTuple):
    """A statement, and the value that it worked out."""

    value: Value
    node: ast.stmt
    label: str
    function: Function | None


class Defined(NamedTuple):
    """A function at the top level, or a method."""

    name: str
    function: Function
    owner: str = ""
    """Its class."""


_RESULT, _BREAK = "<result>", "<break>"
_PENDING = Value("pending")
"""Stands in a function's result for the paths that have not returned yet."""
_RAISED = Value("raised")
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_MOST_INLINED = 300
"""Calls of helpers that are followed for one result. Helpers of helpers multiply them."""


class DataFlow(Expressions):
    """Follows one submission's statements, and keeps each variable's `Value`."""

    def __init__(self, fixed: Collection[str]) -> None:
        """`fixed` names what the assignment defines. Any other function is a student's helper."""
        super().__init__()
        self.fixed = fixed
        self.label = ""
        """The label of the script or cell that is being followed."""
        self.labels: dict[Function, str] = {}
        self.defined: list[Defined] = []
        self.helpers: set[Function] = set()
        """The functions that were followed from inside another function."""
        self.effects: list[Value] = []
        """Calls whose value is not kept, such as printing and plotting."""
        self.steps: list[Computed] = []
        self._calls: list[Function] = []
        self._room = _MOST_INLINED
        self._depth = 0

    def results(self, function: Function, owner: str) -> list[Value]:
        """What a function returns and stores on an object or, failing that, whatever it does."""
        self._room, outside, self.effects = _MOST_INLINED, self.effects, []
        self.classes["self"] = self.classes.get(owner, {})
        variables = self._follow(function, [leaf("self")] if owner else [], {})
        found = [value for name, value in variables.items() if "." in name]
        if variables[_RESULT] not in (_PENDING, NONE):
            found.append(variables[_RESULT])
        found = found or [*self.effects, *(variables[a.arg] for a in function.args.args)]
        self.effects = outside
        return found

    def enter(
        self, function: Function, arguments: Sequence[Value], named: dict[str, Value]
    ) -> Value:
        if function in self._calls or self._room <= 0:
            return Value("recursion", *arguments, *named.values())
        self._room -= 1
        if self._calls:
            self.helpers.add(function)
        variables = self._follow(function, arguments, named)
        self.variables.update(pair for pair in variables.items() if pair[0].startswith("self."))
        if variables[_RESULT] is _PENDING and function.args.args:  # it works in place
            return variables[function.args.args[0].arg]
        return variables[_RESULT]

    def _follow(
        self, function: Function, arguments: Sequence[Value], named: dict[str, Value]
    ) -> dict[str, Value]:
        """The function's variables at its end. It sees its caller's, as an inner function does."""
        outside, label = self.variables, self.label
        self.variables = {} if outside is self.globals else dict(outside)
        self.label = self.labels.get(function, label)
        parameters = [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]
        for index, parameter in enumerate(parameters):
            given = arguments[index] if index < len(arguments) else named.get(parameter.arg)
            self.variables[parameter.arg] = given or leaf(f"parameter {index}")
        self.variables[_RESULT] = _PENDING
        self._calls.append(function)
        if isinstance(function, ast.Lambda):
            self.variables[_RESULT] = self.value(function.body)
        else:
            self._block(function.body)
        self._calls.pop()
        inside, self.variables, self.label = self.variables, outside, label
        return inside

    def _block(self, nodes: Sequence[ast.stmt]) -> bool:
        """Follows statements, and returns whether they end by leaving the function."""
        for index, node in enumerate(nodes):
            if isinstance(node, ast.If) and (_jumps(node.body) or _jumps(node.orelse)):
                # What follows belongs to the branch that does not jump away.
                yes, no = ([*side, *nodes[index + 1 :]] for side in (node.body, node.orelse))
                return self._branch(self._step(node, node.test), yes, no)
            self.statement(node)
            if isinstance(node, _JUMPS):
                return isinstance(node, ast.Return | ast.Raise)
        return False

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                self._define(name, function)
            case ast.Assign([ast.Name(name)], ast.Name(f)) if own := self.lookup(f).function:
                self._define(name, own)
            case ast.Assign(targets, source):
                value = self._step(node, source)
                for target in targets:
                    self._assign(target, value)
            case ast.Expr(source):
                self._effect(node, source)
            case ast.If(test, yes, no):
                self._branch(self._step(node, test), yes, no)
            case ast.Return(source):
                self._finish(self._step(node, source))
            case ast.AugAssign(target, operator, source):
                value = operate(operator, self.value(target), self.value(source))
                self._assign(target, self._noted(node, value))
            case ast.For() | ast.AsyncFor():
                self._for(node)
            case ast.While(ast.Constant(), [ast.If(stop, [ast.Break()], other) as guard, *rest]):
                loop = ast.While(stop, other + rest, [])
                self._loop(loop, lambda: graph.negate(self._step(guard, stop)))
            case ast.While(test):
                self._loop(node, lambda: self._step(node, test))
            case _:
                self._rarer(node)

    def _rarer(self, node: ast.stmt) -> None:
        """The rest of `statement`. The common kinds are matched first, for speed."""
        match node:
            case ast.Break():
                self.variables[_BREAK] = TRUE
            case ast.Raise():
                self._finish(_RAISED)
            case ast.AnnAssign(target, _, source) if source:
                self._assign(target, self._step(node, source))
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                self._define(name, node)
            case ast.ClassDef(name, body=body):
                methods = {inner.name: inner for inner in body if isinstance(inner, FUNCTIONS)}
                self.labels.update(dict.fromkeys(methods.values(), self.label))
                self.classes[name] = {n: m for n, m in methods.items() if n not in self.fixed}
                if not self._calls:
                    self.defined += (Defined(f"{name}.{n}", m, name) for n, m in methods.items())
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                for alias in aliases:
                    self._import(alias)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    if item.optional_vars:
                        self._assign(item.optional_vars, self._step(node, item.context_expr))
                self._block(body)
            case ast.Try(body, handlers, orelse, finalbody):
                self._block(body + orelse)
                for handler in handlers:
                    self._branch(leaf("except"), handler.body, [])
                self._block(finalbody)
            case ast.Match(subject, cases):
                for case in cases:
                    self._branch(Value("case", self._step(node, subject)), case.body, [])

    def _step(self, node: ast.stmt, source: ast.expr | None) -> Value:
        """Evaluates a statement's expression, and records it in `steps`."""
        return self._noted(node, self.value(source))

    def _noted(self, node: ast.stmt, value: Value) -> Value:
        if hasattr(node, "lineno"):  # a comprehension's loop is nowhere in the text
            function = self._calls[-1] if self._calls else None
            self.steps.append(Computed(value, node, self.label, function))
        return value

    def _define(self, name: str, function: Function) -> None:
        self.labels.setdefault(function, self.label)
        if not self._calls:
            self.defined.append(Defined(name, function))
        self.variables[name] = Value(name)
        if name not in self.fixed:
            self.variables[name].function = function

    def _import(self, alias: ast.alias) -> None:
        original = alias.name.rpartition(".")[2]
        own = self.globals.get(original)
        imported = own if own and own.function else Value(MODULE, leaf(original))
        self.variables[alias.asname or alias.name.partition(".")[0]] = imported

    def _assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for index, part in enumerate(target.elts):
                self._assign(part, graph.item(value, number(index)))
        elif name := variable(target):
            if isinstance(target, ast.Subscript):
                value = Value("store", self.value(target.value), self.value(target.slice), value)
            self.variables[name] = value

    def _effect(self, node: ast.stmt, source: ast.expr) -> None:
        """Follows a call whose value is dropped, as a change to its object or first argument."""
        if isinstance(source, ast.Constant):
            return
        value = self._step(node, source)
        self.effects.append(value)
        if name := self._changed_by(source):
            self.variables[name] = value

    def _changed_by(self, call: ast.expr) -> str | None:
        """The variable that a call whose value is dropped most likely changes."""
        match call:
            case ast.Call(ast.Attribute(changed)):
                name = variable(changed)
            case ast.Call(ast.Name(callee), [changed, *_]) if self.lookup(callee).function:
                name = variable(changed)
            case _:
                return None
        owner = self.lookup((name or "").partition(".")[0]).label
        return None if owner == MODULE or name == owner == "self" else name

    def _finish(self, value: Value) -> None:
        self.variables[_RESULT] = _followed_by(self.variables.get(_RESULT, _PENDING), value)

    def _branch(self, test: Value, yes: list[ast.stmt], no: list[ast.stmt]) -> bool:
        """Follows both sides of a choice and joins their variables. Returns whether both leave."""
        if test.number is not None:
            return self._block(yes if test.number else no)
        if self._calls and not no and not _is_of_inputs(test):
            return self._block(yes)
        second = dict(self.variables)
        first_left = self._block(yes)
        first = dict(self.variables)
        self.variables.clear()
        self.variables.update(second)
        second_left = self._block(no)
        second = self.variables
        for name in {name for name, _ in first.items() ^ second.items()}:
            one, other = first.get(name), second.get(name)
            if name == _RESULT:  # a check that raises is as easily added as a comment
                first_counts, second_counts = one is not _RAISED, other is not _RAISED
            else:
                first_counts, second_counts = not first_left, not second_left
            if one and first_counts:
                second[name] = graph.choose(test, one, other) if other and second_counts else one
        return first_left and second_left

    def _for(self, node: ast.For | ast.AsyncFor) -> None:
        """Follows a `for` as a `while` loop with a counter."""
        source = self.value(node.iter)
        bounds = source.parts if source.label == "range" else ()
        start = bounds[0] if len(bounds) > 1 else number(0)
        stride = bounds[2] if len(bounds) > 2 else number(1)
        counter = loops.carried(start, self._depth)
        counter.next = graph.add(counter, stride)
        if bounds:
            end, current = bounds[min(1, len(bounds) - 1)], counter
        else:
            end, current = loops.length(source), graph.item(source, counter)
        test = graph.less(end, counter) if (stride.number or 0) < 0 else graph.less(counter, end)

        def begin() -> Value:
            self._assign(node.target, current)
            return self._noted(node, test)

        self._loop(node, begin)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, begin: Callable[[], Value]) -> None:
        """Follows one turn of a loop. `begin` sets its target and gives the test for going on."""
        variables = self.variables
        names = _assigned(node.body, self._changed_by)
        carried = {n: loops.carried(variables[n], self._depth) for n in names & {*variables}}
        result, broken = variables.get(_RESULT, _PENDING), variables.get(_BREAK, FALSE)
        variables.update(carried, **{_RESULT: _PENDING, _BREAK: FALSE})
        self._depth += 1
        test = begin()
        self._block(node.body)
        self._depth -= 1
        for name in names & variables.keys():
            if top := carried.get(name):
                top.next = variables[name]
            variables[name] = loops.outcome(test, variables[_BREAK], top, variables[name])
        if (inside := variables[_RESULT]) is not _PENDING:
            result = _followed_by(result, _returned_from(test, inside))
        variables[_RESULT], variables[_BREAK] = result, broken
        self._block(node.orelse)


def _returned_from(running: Value, inside: Value) -> Value:
    """A function's result after a loop, one turn of which gives `inside`."""
    test = TRUE
    if inside.label == "if" and _PENDING in inside.parts:
        test, yes, no = inside.parts
        test, inside = (test, yes) if no is _PENDING else (graph.negate(test), no)
    return Value("if", loops.ever(running, test), inside, _PENDING)


def _is_of_inputs(test: Value) -> bool:
    """Whether a test depends on a function's inputs. One that does not may be a disguise."""
    inputs = ("parameter", "attribute", "self", "except", "case", loops.CARRIED)
    return any(value.label.startswith(inputs) for value in graph.reachable([test], set()))


def _jumps(block: list[ast.stmt]) -> bool:
    return bool(block) and isinstance(block[-1], _JUMPS)


def _followed_by(result: Value, later: Value) -> Value:
    """A function's result, once the paths that had not returned give `later`."""
    if result is _PENDING:
        return later
    if result.label == "if" and _PENDING in result.parts:
        test, yes, no = (later if part is _PENDING else part for part in result.parts)
        return graph.choose(test, yes, no)
    return Value("then", result, later) if result.label in ("if", "then") else result


def _assigned(body: list[ast.stmt], changed_by: Callable[[ast.expr], str | None]) -> set[str]:
    """The variables that a loop's body may change."""
    names: set[str | None] = set()
    stack: list[ast.AST] = [*body]
    while stack:
        match node := stack.pop():
            case ast.Assign([ast.Name(name)], ast.Name(same)) if name == same:
                pass
            case ast.Assign(targets) | ast.Tuple(targets) | ast.List(targets):
                stack += targets
            case ast.Name() | ast.Subscript() | ast.Attribute():
                names.add(variable(node))
            case ast.AugAssign(target) | ast.AnnAssign(target):
                stack.append(target)
            case ast.Expr(source):
                names.add(changed_by(source))
            case _:
                for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                    stack += getattr(node, block, ())
    return {name for name in names if name}
