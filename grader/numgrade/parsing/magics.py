"""IPython's additions to Python. What replaces one always takes up the same lines.

IPython's own transformer only turns a magic into a call on its shell, with the code in a string.
Choosing the file, `forbid` and the order of statements all need to see that code.
"""

import ast
import re

from numgrade.parsing.syntax import statements

WRAPPERS = "time|timeit|capture|prun|memit|snakeviz"
"""The magics that only run the Python they are given."""

_TARGET = r"(?P<target>[\w., \t]+=[ \t]*)?"
_SHELL_WORDS = "pip3?|conda|apt|cd|ls|cat|mkdir|run|matplotlib|load_ext|autoreload"
_OPTIONS = r"(?:[ \t]+(?:-[nrpslTD][ \t]*[\w.]+|-[qotc]+|--[\w-]+)(?=[ \t]))*"

COMMAND = re.compile(
    rf"""{_TARGET}(?P<name>%%?[A-Za-z]\w*|!+(?![=!])[ \t]?[\w./-]{{0,30}})
      | (?P<help>\?|[\w.]+\?\??[ \t]*$)
      | (?P<word>{_SHELL_WORDS})[ \t]+(?:[\w/~]|-[\w-]|\.\.)""",
    re.VERBOSE | re.MULTILINE,
)
WRAPPED = re.compile(rf"{_TARGET}%(?:{WRAPPERS}){_OPTIONS}[ \t]+(?=[^\s#])")
_WRAPPED_CELL = re.compile(rf"%%(?:{WRAPPERS})\b|%(?:{WRAPPERS})[ \t]*$", re.MULTILINE)
_SAVED_MODULE = re.compile(r"%%(?:writefile|file)\b.*\.py\b")
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*(%%[A-Za-z].*)")
_FIRST_INDENT = re.compile(r"(?:[ \t]*\n)*([ \t]*)(>>> )?")
_SKIPPED = re.compile(r"The (?:notebook command \S+|%%\w+ cell) was skipped")
_COSMETIC = re.compile(r"pip|conda|matplotlib|load_ext|autoreload|config|html|markdown|latex|\?")
_WORD = re.compile(r""""[^"]*"|'[^']*'|(?:\\ |\S)+""")
_VARIABLE = re.compile(r"(?:\$\{?|\{)([A-Za-z_]\w*)\}?")
_PYLAB = (
    "import numpy, numpy as np, matplotlib, matplotlib.pyplot as plt; "
    "from matplotlib import mlab, pylab, pyplot; figsize = lambda *size: None"
)
_PYLAB_NAMES = "from matplotlib.pylab import *; from numpy import *"
_TIMED = re.compile(r"[ \t]*(%%?)timeit\b")
_PROMPT = re.compile(r"^(?:>>>|\.\.\.)(?: |$)", re.MULTILINE)


def translate(command: str) -> tuple[str, str]:
    """Python for one logical line that `COMMAND` matches, and a remark if that changes it."""
    if wrapped := WRAPPED.match(command):
        return (wrapped["target"] or "") + command[wrapped.end() :], ""
    nothing = "pass" + "\n" * command.count("\n")
    if _WRAPPED_CELL.match(command):
        return nothing, ""
    if _SAVED_MODULE.match(command):
        return nothing, "This cell was run as part of the notebook, not saved to a file."
    if code := effect(command):
        return code + nothing.removeprefix("pass"), ""
    match = COMMAND.match(command)
    # Only the name is repeated: the arguments may hold a private link or a token.
    name = match and (match["name"] or match["word"])
    if name and name.startswith("%%"):
        return nothing, f"The {name[:40]} cell was skipped: it is not Python."
    return nothing, f"The notebook command {(name or '?')[:40]} was skipped."


def effect(command: str) -> str:
    """One line of Python, for a command that changes what later code finds; else nothing."""
    match [word.strip("\"'") for word in _WORD.findall(command.replace("\\\n", " "))]:
        case ["%cd" | "cd", *words] if place := " ".join(w for w in words if w != "-q"):
            return f"__import__('os').chdir({_expanded(place)})"
        case ["%env" | "%set_env", *words] if (
            len(parts := re.split("[= ]", " ".join(words), maxsplit=1)) > 1
        ):
            return f"__import__('os').environ[{parts[0]!r}] = {_expanded(parts[1])}"
        case ["%pylab", *words]:
            return _PYLAB if "--no-import-all" in words else f"{_PYLAB}; {_PYLAB_NAMES}"
        case ["%run" | "run", *words] if paths := [w for w in words if not w.startswith("-")]:
            shared = "-i " * ("-i" in words)
            return f"get_ipython().run_line_magic('run', {shared + paths[0]!r})"
        case ["!unzip", *words] if paths := [w for w in words if w.endswith(".zip")]:
            into = words[words.index("-d") + 1] if "-d" in words[:-1] else "."
            archive = f"__import__('zipfile').ZipFile({_expanded(paths[0])})"
            return f"{archive}.extractall({_expanded(into)})"
    return ""


def _expanded(word: str) -> str:
    """An expression for an argument, in which `$name` and `{name}` stand for variables."""
    parts = _VARIABLE.split(word.replace("\\ ", " "))
    return " + ".join(
        f"str({part})" if index % 2 else repr(part) for index, part in enumerate(parts)
    )


def keep_timed_names_local(nodes: list[ast.stmt], text: str, is_cell: bool) -> None:
    """Renames the variables that `%timeit` code assigns, since IPython runs it in a function."""
    lines = enumerate(text.split("\n") if "%timeit" in text else (), 1)
    timed = {number: found[1] for number, line in lines if (found := _TIMED.match(line))}
    scopes: dict[int, list[ast.AST]] = {}
    if is_cell and "%%" in timed.values():
        scopes[0] = list(nodes)
    elif timed:
        for node in statements(nodes, into_definitions=False):
            if isinstance(node, ast.stmt) and node.lineno in timed:
                scopes.setdefault(node.lineno, []).append(node)
    for scope in scopes.values():
        names = [n for node in scope for n in ast.walk(node) if isinstance(n, ast.Name)]
        local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        local -= {n.arg for node in scope for n in ast.walk(node) if isinstance(n, ast.arg)}
        for name in names:
            name.id += "_in_timeit" * (name.id in local)


def may_have_mattered(remark: str) -> bool:
    """Whether a note tells of a skipped command that could have given a name its value."""
    return bool(_SKIPPED.match(remark)) and not _COSMETIC.search(remark)


def holds_python(cell_magic: str) -> bool:
    return bool(_WRAPPED_CELL.match(cell_magic) or _SAVED_MODULE.match(cell_magic))


def without_foreign_body(cell: str) -> str:
    """A cell in another language, such as `%%bash`, keeps only the line that says so."""
    magic = _CELL_MAGIC.match(cell) if "%%" in cell else None
    if magic is None or holds_python(magic[1]):
        return cell
    return cell[: magic.end()].rstrip("\\") + "\n" * cell.count("\n", magic.end())


def tidy_cell(cell: str) -> str:
    """Like IPython, forgives a cell that is indented as a whole or pasted with its prompts."""
    first = _FIRST_INDENT.match(cell)
    if first and first[1] and not cell.startswith("#", first.end()):
        cell = "\n".join(line.removeprefix(first[1]) for line in cell.split("\n"))
    if first and first[2]:
        cell = _PROMPT.sub("", cell)
    return without_foreign_body(cell)
