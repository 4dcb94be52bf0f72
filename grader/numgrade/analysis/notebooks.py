"""What a notebook does with other files: `%%writefile`, `%run`, and importing another notebook."""

import ast
import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import dropwhile
from typing import NamedTuple

from numgrade.filenames import folder, stem
from numgrade.parsing.source import Source, Statement, check_length
from numgrade.parsing.syntax import IMPORTS
from numgrade.wire.program import COMMAND

_WRITEFILE = re.compile(
    r"""\s*%%(?:writefile|file) +(?P<append>-a +|--append +)?["']?(?P<name>[^"'\n]+?)["']? *\n"""
)
_IMPORTERS = {"import_ipynb", "nbimporter", "ipynb"}
_THROUGH_IPYNB = re.compile(r"^ipynb\.fs\.(?:full|defs)\.")


def may_write(notebook: bytes) -> bool:
    return b"%%" in notebook and (b"%%writefile" in notebook or b"%%file" in notebook)


def may_expand(source: Source) -> bool:
    return any("run" in text or "nb" in text for text in source.texts.values())


def take_written_files(source: Source) -> dict[str, bytes]:
    """The files that its cells write, by path. Those cells are taken out of `source`.

    A script that no other cell imports or runs stays, and is graded as part of the notebook.
    """
    files: dict[str, bytes] = {}
    code = "\n".join(source.texts.values())
    users = "\n".join(re.findall(r"(?m)^[ \t]*(?:from|import|%?run) .*", code))
    used = set(re.findall(r"[\w-]+", users))
    for label, text in list(source.texts.items()):
        magic = _WRITEFILE.match(text)
        if magic and (not magic["name"].endswith(".py") or stem(magic["name"]) in used):
            path = path_from(source.path, magic["name"])
            body = text[magic.end() :].removesuffix("\n") + "\n"
            if path in files and not path.endswith(".py"):  # cells between may read the first text
                mode = "a" if magic["append"] else "w"
                source.texts[label] = f"open({magic['name']!r}, {mode!r}).write({body!r})"
            else:
                files[path] = (files.get(path, b"") if magic["append"] else b"") + body.encode()
                del source.texts[label]
    return files


def path_from(notebook: str, name: str) -> str:
    """What a notebook means by `name`. A file outside the submission is taken to lie beside it."""
    name = name.replace("\\", "/")
    path = posixpath.normpath(posixpath.join(folder(notebook), name))
    if path.startswith(("/", "..")) or ":" in name or path == ".":
        return folder(notebook) + (posixpath.basename(name).strip(".") or "_")
    return path


def module_of(name: str) -> str:
    """The argument of `%run` without its folders and any ending."""
    return re.split(r"[\\/]", name)[-1].partition(".")[0] or "_"


def expand(source: Source, own_file: Callable[[str], Source | None]) -> None:
    """Puts the statements of each file that it runs in place of the `%run`.

    `own_file` gives the student's file that a name means. Any other is imported instead.
    """
    expanded: list[Statement] = []
    for statement in source.statements:
        node = statement.node
        if isinstance(node, IMPORTS):
            expanded += _without_importers(statement, node)
        elif (run := _run_by(node)) is None:
            expanded.append(statement)
        elif other := own_file(run.name):
            source.apart |= other.apart if run.shared or other.cells else {other.path}
            if run.arguments:
                argv = f"__import__('sys').argv = {[run.name, *run.arguments]!r}"
                expanded.append(_in_place_of(statement, argv))
            expanded += other.statements
            check_length(source, len(expanded) + len(source.notes) + len(source.losses))
            source.texts |= other.texts
            source.losses += other.losses
            source.notes += other.notes
            source.included |= {other.path, *other.included}
        else:
            star = ast.ImportFrom(module_of(run.name), [ast.alias("*")], 0)
            placed = ast.fix_missing_locations(ast.copy_location(star, node))
            expanded.append(statement._replace(node=placed))
    source.statements = expanded


class _Run(NamedTuple):
    name: str
    arguments: list[str]
    shared: bool
    """With `-i`, the script runs in the notebook's own globals."""


def _run_by(node: ast.AST) -> _Run | None:
    """The `%run` that a statement is, unless a variable has a part in it."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name), [ast.Constant("%run"), *parts])) if name == COMMAND:
            words = [str(part.value) for part in parts if isinstance(part, ast.Constant)]
            rest = list(dropwhile(lambda word: word.startswith("-"), words))
            if rest and len(words) == len(parts):
                return _Run(rest[0], rest[1:], "-i" in words[: -len(rest)])
    return None


def _in_place_of(statement: Statement, code: str) -> Statement:
    tree = ast.increment_lineno(ast.parse(code), statement.node.lineno - 1)
    return statement._replace(node=tree.body[0])


def _without_importers(
    statement: Statement, node: ast.Import | ast.ImportFrom
) -> Iterator[Statement]:
    """An import without `import_ipynb` and its like, which nothing needs here."""
    if isinstance(node, ast.ImportFrom):
        node.module = node.module and _THROUGH_IPYNB.sub("", node.module)
    else:
        node.names = [alias for alias in node.names if alias.name not in _IMPORTERS]
        for alias in (alias for alias in node.names if alias.asname):
            alias.name = _THROUGH_IPYNB.sub("", alias.name)
    if node.names:
        yield statement
