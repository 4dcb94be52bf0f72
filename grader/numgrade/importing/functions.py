"""Rewrites a notebook's test as a pytest function that takes the notebook's names from `student`.

Imports, given helpers and earlier tests' set-up are copied beside the test. So they run outside the
sandbox, and a student who edits them in the notebook changes nothing.
"""

import ast
import builtins
import copy
import re
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeGuard

from numgrade.analysis.checks import is_snapshot
from numgrade.importing.master import Test
from numgrade.importing.names import Binding, Names
from numgrade.importing.outputs import with_assertions
from numgrade.importing.rewriting import HELPERS, Rewriter
from numgrade.importing.scopes import inputs_of, parsed, set_by, single_imports
from numgrade.parsing.syntax import FUNCTIONS, IMPORTS

_IN_THEIR_PROCESS = (
    "matplotlib.pyplot",
    "matplotlib.pylab",
    "pylab",
    "inspect",
    "dataclasses",
    "seaborn",
)
"""Modules whose work is on the student's figures and functions."""
_OF_MODELS = ("sklearn.", "torch.", "networkx.", "statsmodels.")
_BUILT_IN = {*vars(builtins), *HELPERS, "display", "get_ipython", "record_property"}
_DATA_FILE = re.compile(
    r"'((?:\w[\w -]*/)*\w[\w -]*\.(?:txt|[ct]sv|json|np[yz]|png|jpe?g|pdf|xlsx|log|out|xml))'"
)
_UNPICKLES = re.compile(r"pickle|joblib|torch\.load|dill|shelve|exec\(|eval\(|import_module")


@dataclass(frozen=True)
class Style:
    """The choices in rewriting a test that only a trial on the solution can settle."""

    far: bool = False
    """The test's classes, and what it shares with the notebook, are in the student's process."""
    credit: bool = False
    """The value that the test ends with is the points that it gives."""
    recorded: Mapping[str, str] | None = None
    """What the solution showed where the notebook recorded nothing. None until that is known."""


@dataclass
class Function:
    """A pytest function's source."""

    name: str
    text: str
    top: list[str] = field(default_factory=list)
    """The imports and helpers that it needs at the top of its file."""


@dataclass(frozen=True)
class Surroundings:
    """What rewriting any test needs to know of the notebook and its folder."""

    names: Names
    course_modules: Collection[str]
    students_modules: Collection[str]
    fixed_files: Collection[str]
    """The assignment's own files, less those that the solution's code saves to."""
    seeding: str
    """What the other tool runs before each cell, and so before a test."""


def function_for(
    name: str, test: Test, style: Style, around: Surroundings, nodes: list[ast.stmt] | None = None
) -> Function:
    """The test as a pytest function called `name`. `nodes` replace the test's own statements."""
    body = _with_comments(test.code) if nodes is None else copy.deepcopy(nodes)
    body = with_assertions(body, test, style.credit, style.recorded)
    if "seed(" in around.seeding:
        body = parsed(around.seeding) + body
    return _Writer(test, style, around).write(name, body)


def file_of(functions: Collection[Function], docstring: str) -> str:
    """The source of a test file: the functions, below the imports and helpers that they need."""
    top = dict.fromkeys(text for function in functions for text in function.top)
    imports = sorted({"import pytest", *(t for t in top if t.startswith(("import ", "from ")))})
    imports.sort(key=lambda line: line.startswith("from "))
    head = "\n\n".join([f'"""{docstring}"""', "\n".join(imports), "pytestmark = pytest.mark.exact"])
    helpers = (text for text in top if text not in imports)
    return "\n\n\n".join([head, *helpers, *(function.text for function in functions)]) + "\n"


def _with_comments(code: str) -> list[ast.stmt]:
    """The statements, each holding the comment lines that stand right above it."""
    nodes, lines, start = parsed(code), code.split("\n"), 0
    for node in nodes:
        above = lines[start : node.lineno - 1]
        vars(node)["comments"] = [line for line in above if line.startswith("#")]
        start = node.end_lineno or start
    return nodes


class _Writer:
    """Writes one function, and collects what it needs from the rest of the notebook."""

    def __init__(self, test: Test, style: Style, around: Surroundings) -> None:
        self._test, self._style, self._around = test, style, around
        self._names = around.names
        self._found = around.names.found[test]
        self._top: list[str] = []
        self._above: dict[Binding, None] = {}
        """Statements from elsewhere that the function starts with."""
        self._at_top: set[str] = set()
        self._theirs: set[str] = set()
        """Names that are read, set and deleted in the student's process."""
        self._asked: list[str] = []
        self._seen: set[tuple[str, Binding]] = set()

    def write(self, name: str, body: list[ast.stmt]) -> Function:
        for node in body:
            if isinstance(node, IMPORTS):
                self._take_import(node)
        body = [node for node in body if not isinstance(node, IMPORTS)]
        if self._names.shared:
            parts = (part for node in body for part in ast.walk(node))
            deleted = {p.id for p in parts if type(p) is ast.Name and type(p.ctx) is ast.Del}
            # Only what the solution's functions read: any other name might hold an answer.
            gone = {n for n in deleted if n in self._found and self._found[n].kind != "test"}
            self._theirs = (set_by(body) & self._names.globals) | gone
        wanted = inputs_of(body)
        for needed in wanted:
            self._bring(needed, self._found.get(needed))
        above = [copy.deepcopy(b.node) for b in sorted(self._above, key=lambda b: b.order)]
        local = (set_by(above) | set_by(body)) - self._theirs
        # A name that the test both reads and sets starts as the student's.
        borrowed = [n for n in inputs_of(above) if n in local and n in self._found]
        again = [n for n in wanted if n in local and self._is_students(n)]

        text = "\n".join(map(ast.unparse, above + body))
        owner = "student_" if re.search(r"\bstudent\b", text) else "student"
        rewriter = Rewriter(
            owner, local | self._at_top, self._theirs, self._is_free, self._is_remote
        )
        lines = [f"{owner} = student"] * (owner != "student")
        lines += (f"{owner}.{asked}  # the student has to import it" for asked in self._asked)
        if paths := ", ".join(map(repr, self._shared_files(text))):
            lines.append(f"share_files({owner}, {paths})")
        for names, nodes in ((borrowed, above), (again, body)):
            lines += (f"{each} = {owner}.{each}" for each in names)
            for node in nodes:
                lines += getattr(node, "comments", ())
                if self._style.far and _is_fixture(node):
                    lines.append(f"{node.name} = defined_in({owner}, {ast.unparse(node)!r})")
                else:
                    lines += map(ast.unparse, rewriter.statements(node))
        return self._finished(name, lines or ["pass"])

    def _shared_files(self, text: str) -> list[str]:
        """The data files that the test names and the assignment lacks: one side writes them.

        There are none if the test may unpickle one, which would run the student's code.
        """
        paths = dict.fromkeys(_DATA_FILE.findall(text) if not _UNPICKLES.search(text) else ())
        return [path for path in paths if path not in self._around.fixed_files]

    def _finished(self, name: str, lines: list[str]) -> Function:
        text = "\n".join(lines)
        fixtures = "student" + ", record_property" * ("record_property" in text)
        for helper in HELPERS:
            if re.search(rf"\b{helper}\(", "\n".join([text, *self._top])):
                self._top.append(f"from numgrade.testing import {helper}")
        # Indenting the text would change a string that spans lines, and only a docstring does.
        return Function(
            name, f"def {name}({fixtures}):\n{textwrap.indent(text, '    ')}", self._top
        )

    def _is_students(self, name: str) -> bool:
        binding = self._found.get(name)
        if binding is None:
            return name not in _BUILT_IN
        return binding not in self._above and name not in self._at_top

    def _is_free(self, name: str) -> bool:
        """Whether Python itself gives a name that the function does not set."""
        return name in _BUILT_IN and name not in self._found

    def _take_import(self, node: ast.Import | ast.ImportFrom) -> None:
        """Treats one of the test's own imports as if the notebook had made it."""
        for name, binding in self._names.imported(node).items():
            self._found = self._found | {name: binding}
            if "." in binding.node.names[0].name and not binding.node.names[0].asname:  # type: ignore[attr-defined]
                self._bring(name, binding)

    def _bring(self, name: str, binding: Binding | None) -> None:
        """Arranges for a name to have the value that it had in the notebook."""
        if binding is None or (name, binding) in self._seen:
            return
        if name in self._theirs and binding.kind != "test":
            return
        self._seen.add((name, binding))
        node = binding.node
        if binding.kind == "student" or self._stays_there(name, binding):
            return
        if isinstance(node, IMPORTS):
            if binding.asked:
                self._asked.append(name)
            self._import(name, binding, node)
            return
        inputs = binding.inputs if not isinstance(node, FUNCTIONS) else {}
        for needed in inputs_of([node]):
            self._bring(needed, inputs.get(needed) or self._found.get(needed))
        stands_alone = all(n in self._at_top or self._is_free(n) for n in inputs_of([node]))
        if binding.kind == "helper" and stands_alone and len(self._names.definitions[name]) == 1:
            rewriter = Rewriter(
                "student", self._at_top | {name}, (), self._is_free, self._is_remote
            )
            self._top += map(ast.unparse, rewriter.statements(copy.deepcopy(node)))
            self._at_top.add(name)
        else:
            self._above[binding] = None

    def _stays_there(self, name: str, binding: Binding) -> bool:
        """Whether the `far` style reads this name from the student's process, uncopied."""
        if self._style.far and binding.kind == "test":  # the notebook keeps these
            return self._names.shared and is_snapshot(binding.node)
        if not (self._style.far and name in self._names.in_use):
            return False
        if isinstance(binding.node, IMPORTS):
            return _module(binding.node).partition(".")[0] in self._around.course_modules
        return "assert" not in ast.unparse(binding.node)

    def _import(self, name: str, binding: Binding, node: ast.Import | ast.ImportFrom) -> None:
        """Puts an import at the top of the file, or in the function if its name is reused."""
        # `import scipy.linalg` and `import scipy.stats` both bind scipy, and both are needed.
        texts = self._names.definitions[name]
        together = all(re.fullmatch(r"import [\w.]+", text) for text in texts)
        if self._is_remote(node) or not (together or len(texts) == 1):
            self._above[binding] = None
        else:
            self._top += (t for t in sorted(texts) if self._names.exports.get(t, ()) is not None)
            self._at_top.add(name)
        if _module(node) == "matplotlib" and isinstance(node, ast.Import):
            self._top.append("import matplotlib.figure")  # its parts load only with one that draws

    def _is_remote(self, node: ast.Import | ast.ImportFrom) -> bool:
        """Whether the module has to be imported in the student's process.

        One that does not load here may be one that the student's notebook writes.
        """
        (one,) = single_imports(node)
        full = _module(one) + (f".{one.names[0].name}" if isinstance(one, ast.ImportFrom) else "")
        if isinstance(one, ast.Import) and "." in full and not one.names[0].asname:
            return False
        failed = self._names.exports.get(ast.unparse(one), ()) is None
        failed |= full.partition(".")[0] in self._around.students_modules
        # A model that the test makes for the student's code to fit is of no use as a copy.
        is_class = full.rpartition(".")[2][:1].isupper() and full.startswith(_OF_MODELS)
        return (
            failed
            or (self._style.far and is_class)
            or f"{full}.".startswith(tuple(f"{m}." for m in _IN_THEIR_PROCESS))
        )


def _is_fixture(node: ast.stmt) -> TypeGuard[ast.ClassDef]:
    """Whether it is a class of the test's that takes no part in judging."""
    return isinstance(node, ast.ClassDef) and not re.search("assert|TestCase", ast.unparse(node))


def _module(node: ast.Import | ast.ImportFrom) -> str:
    return node.names[0].name if isinstance(node, ast.Import) else node.module or ""
