"""IPython's additions to Python. What replaces one always takes up the same lines.

IPython's own transformer would not do. It turns a magic into a call on its shell, with the code in
a string, where choosing the file, `forbid` and the order of statements cannot see it. It also
moves line numbers, and knows nothing of exports.
"""

import re
from itertools import takewhile

from numgrade.wire.program import COMMAND as RUN_COMMAND

WRAPPERS = "time|timeit|capture|prun|memit|snakeviz"
"""The magics that only run the Python they are given."""

_TARGET = r"(?P<target>[\w., \t]+=[ \t]*)?"
# IPython takes these without their %, unless Python can read the line, as in `time in spans`.
_BARE_WORDS = (
    f"pip3?|conda|apt|cd|ls|cat|cp|mv|mkdir|run|matplotlib|(?:re)?load_ext|autoreload|{WRAPPERS}"
    "|pushd|(?:set_)?env|pylab|store|load|config|precision"
)
_NOT_PYTHON = r"(?=[ \t]+(?!(?:in|is|if|not|and|or)\b)(?:[\w/~]|-[\w-]|\.\.))"
_OPTIONS = r"(?:[ \t]+(?:-[nrpslTD][ \t]*[\w.]+|-[qotc]+|--[\w-]+)(?=[ \t]))*"

COMMAND = re.compile(
    rf"""{_TARGET}(?P<name>%%?[A-Za-z]\w*|!+(?![=!])[ \t]?[\w./-]{{0,30}})
      | (?P<help>\?|[\w.]+\?\??[ \t]*$)
      | (?P<word>{_BARE_WORDS}){_NOT_PYTHON}""",
    re.VERBOSE | re.MULTILINE,
)
WRAPPED = re.compile(
    rf"(?:{_TARGET}%(?:{WRAPPERS})|(?:{WRAPPERS}){_NOT_PYTHON}){_OPTIONS}[ \t]+(?=[^\s#])"
)
_WRAPPED_CELL = re.compile(rf"%%(?:{WRAPPERS})\b|%(?:{WRAPPERS})[ \t]*$", re.MULTILINE)
_SAVED_MODULE = re.compile(r"%%(?:writefile|file)\b.*\.py\b")
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*(%%[A-Za-z].*)")
_FIRST_INDENT = re.compile(r"(?:[ \t]*(?:#.*)?\n)*([ \t]*)(>>> )?")
_SKIPPED = re.compile(r"The (?:notebook command [%!]*(\S+)|%%(\w+) cell) was skipped")
_COSMETIC = frozenset(
    "pip pip3 conda matplotlib load_ext reload_ext autoreload config html markdown latex ? ls pwd "  # noqa: SIM905
    "cat head who whos nvidia-smi".split()
)
_DONE_IN_PYTHON = re.compile(
    r"""[%!]?(?P<magic>(?:cd|pushd|run)[ ](?=\S)|(?:set_)?env[ ](?=\w+[= ]\S)
        |popd$|reset(?=[ ]-s?f$))
      | [%!]?(?P<shell>(?:cp|mv|mkdir|unzip|gunzip|tar(?=[ ]-?[a-z]*x))[ ](?=[^|&;<>]*$))""",
    re.VERBOSE,
)
_WORD = re.compile(r""""[^"]*"|'[^']*'|(?:\\ |\S)+""")
_VARIABLE = re.compile(r"(?:\$\{?|\{)([A-Za-z_]\w*)\}?")
_PYLAB = (
    "import numpy, numpy as np, matplotlib, matplotlib.pyplot as plt; "
    "from matplotlib import mlab, pylab, pyplot; figsize = lambda *size: None"
)
_PYLAB_NAMES = "from matplotlib.pylab import *; from numpy import *"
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
    name = ((match and (match["name"] or match["word"])) or "?")[:40]
    if name.startswith("%%"):
        return nothing, f"The {name} cell was skipped: it is not Python."
    if match and match["target"]:
        return nothing, f"The assignment from {name} was skipped."
    return nothing, f"The notebook command {name} was skipped."


def effect(command: str) -> str:
    """One line of Python, for a command that changes what later code finds; else nothing."""
    words = [word.strip("\"'") for word in _WORD.findall(command.replace("\\\n", " "))]
    words = list(takewhile(lambda word: not word.startswith(("#", ">", "2>", "&>")), words))
    match words:
        case ["%pylab" | "pylab", *options]:
            return _PYLAB if "--no-import-all" in options else f"{_PYLAB}; {_PYLAB_NAMES}"
        case [target, "=", "%pwd"] if target.isidentifier():
            return f"{target} = {RUN_COMMAND}('%pwd')"
    found = _DONE_IN_PYTHON.match(" ".join(words))
    # `!cd` is lost with the shell that it ran in.
    if found is None or (found["magic"] and command.startswith("!")):
        return ""
    name = ("%" if found["magic"] else "!") + words[0].lstrip("%!").removeprefix("set_")
    return f"{RUN_COMMAND}({', '.join([repr(name), *map(_expanded, words[1:])])})"


def _expanded(word: str) -> str:
    """An expression for an argument, in which `$name` and `{name}` stand for variables."""
    parts = _VARIABLE.split(word.replace("\\ ", " "))
    return " + ".join(
        f"str({part})" if index % 2 else repr(part) for index, part in enumerate(parts)
    )


def may_have_mattered(remark: str) -> bool:
    """Whether a note tells of a skipped command that could have given a name its value."""
    if skipped := _SKIPPED.match(remark):
        return (skipped[1] or skipped[2]) not in _COSMETIC
    return remark.startswith("The assignment from")


def holds_python(cell_magic: str) -> bool:
    return bool(_WRAPPED_CELL.match(cell_magic) or _SAVED_MODULE.match(cell_magic))


def without_foreign_body(cell: str) -> str:
    """The cell, or only its first line if it is in another language, such as `%%bash`."""
    magic = _CELL_MAGIC.match(cell) if "%%" in cell else None
    if magic is None or holds_python(magic[1]):
        return cell
    return cell[: magic.end()].rstrip("\\") + "\n" * cell.count("\n", magic.end())


def tidy_cell(cell: str) -> str:
    """Like IPython, forgives a cell that is indented as a whole or pasted with its prompts."""
    first = _FIRST_INDENT.match(cell)
    if first and first[1]:
        cell = "\n".join(line.removeprefix(first[1]) for line in cell.split("\n"))
    if first and first[2]:
        cell = _PROMPT.sub("", cell)
    return without_foreign_body(cell)
