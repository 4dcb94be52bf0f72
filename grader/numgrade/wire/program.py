"""Python code made ready to load in a sandbox."""

import ast
import marshal
from collections.abc import Iterator
from types import CodeType
from typing import Literal

from msgspec import Struct

METHOD_CHECK = "__checked__"
"""A builtin of the sandbox's. It takes an object and a method's name, and returns the object."""
COMMAND = "__command__"
"""Another. It carries out a notebook command, given its words, such as "%cd" and "data"."""
MAIN_NAME = "__main_name__"
"""Another, which holds "__main__". The main module is loaded under a name of its own."""


def marshalled(source: str | ast.Expression, name: str, mode: Literal["exec", "eval"]) -> bytes:
    """Code as a child takes it."""
    return marshal.dumps(compile(source, name, mode, dont_inherit=True))


def nested(code: CodeType) -> Iterator[CodeType]:
    """Code, then that of the functions and classes which it defines."""
    pending = [code]
    while pending:
        yield (code := pending.pop())
        pending += (constant for constant in code.co_consts if isinstance(constant, CodeType))


class Step(Struct, frozen=True, array_like=True):
    """One top-level statement. Each runs on its own, so one that fails costs no other."""

    code: bytes
    """A marshalled code object whose `co_filename` is `source`; empty if it is not to run."""
    source: str
    """A key of `Program.sources`."""
    line: int
    script: bool
    """False for imports, definitions and constants, which are run even when time is short."""
    needed: bool = False
    """An answer may depend on it, so it too is run when time is short."""
    defines: tuple[str, ...] = ()
    """The functions and classes asked for of which it is the student's own definition."""
    sets: tuple[str, ...] = ()
    """The names that it binds, if an answer may depend on it."""
    apart: bool = False
    """It comes from a script that `%run` gives its own globals, and then copies them from."""


class Module(Struct, frozen=True, array_like=True):
    name: str
    """The name it is imported by. Dotted for a member of a package."""
    path: str
    """Its `__file__`, relative to the top of the submission."""
    steps: tuple[Step, ...]


class Program(Struct, frozen=True):
    modules: tuple[Module, ...]
    """The main module, then the helper modules it imports."""
    sources: dict[str, str]
    """The text that line numbers refer to, by a label: "ridge.py" or "ridge.ipynb, cell 3"."""
    files: dict[str, bytes] = {}
    """The submission as it is laid out, by relative POSIX path."""
    imports: tuple[str, ...] = ()
    """Dotted names that any import statement mentions: `from a import b` gives "a" and "a.b"."""
    home: str = ""
    """The working folder among `files`, with its final slash."""
    roots: tuple[str, ...] = ()
    """More folders among `files` to import from."""
    places: dict[str, tuple[int, ...]] = {}
    """By question, after how many of the main module's steps it is judged; at the end if absent.

    Any further numbers are to be tried, in order, if its public cases fail there.
    """
    broken_cells: frozenset[str] = frozenset()
    """The labels of cells with a syntax error, none of whose statements Jupyter would run."""
    sound_cells: frozenset[str] = frozenset()
    """Those that the saved notebook shows to have run, for the student, without an error."""
    abridged: bool = False
    """Whether it leaves out demonstrations."""
