"""The code of a submission, the starter and the reference, as intake reads it."""

import ast
from typing import NamedTuple

from numgrade.analysis.imports import Unit
from numgrade.analysis.library import Library
from numgrade.filenames import is_code, stem
from numgrade.intake.choice import own_paths
from numgrade.parsing.syntax import DEFINITIONS, statements
from numgrade.records.suite import Suite


class Listing(NamedTuple):
    """A submission's code, parsed."""

    texts: dict[str, str]
    """By label: each script, and each code cell of a notebook."""
    statements: list[tuple[ast.stmt, str]]
    """Those at the top level, each with its text's label. The main file's come last."""
    modules: list[str]


def read_code(files: dict[str, bytes], suite: Suite, main: str = "") -> Listing:
    """The file that was graded and the modules that it imports; without one, every code file."""
    library = Library(files, suite.files)
    if main in files and not suite.interface.files and (source := library.parsed(main)):
        sources = [*(unit.source for unit in library.helpers(Unit("", source))), source]
    else:
        sources = [*filter(None, map(library.parsed, filter(is_code, own_paths(library, suite))))]
    return Listing(
        {label: text for source in sources for label, text in source.texts.items()},
        [(node, label) for source in sources for node, label, _ in source.statements],
        [stem(source.path) for source in sources],
    )


def starter_code(suite: Suite) -> Listing:
    """The starter's code."""
    return read_code(suite.interface.starter, suite)


def fixed_names(suite: Suite) -> set[str]:
    """The functions, classes, methods and variables that the assignment names."""
    nodes = statements((node for node, _ in starter_code(suite).statements), into_definitions=True)
    defined = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
    return defined | {name.rpartition(".")[2] for name in suite.needs}
