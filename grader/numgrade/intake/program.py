"""A main file and the modules it reaches, as steps that a sandbox can run."""

import keyword
import re
import warnings
from collections.abc import Container

from numgrade.analysis.library import LIBRARIES, Library, Unit, imported
from numgrade.errors import InputError
from numgrade.filenames import folder, stem
from numgrade.parsing.steps import compile_steps
from numgrade.wire.program import Module, Program


def build_program(main: str, files: dict[str, bytes]) -> Program:
    """For an instructor's code, in which a syntax error is an `InputError` and not a note.

    If `main` is in a package, the rest of that package is left to Python's own import.
    """
    library = Library(files)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        source = library.parsed(main)
        if source is None:
            raise InputError(library.failures[main])
        if f"{folder(main)}__init__.py" in files and folder(main):
            units = [Unit(folder(main).replace("/", ".") + stem(main), main, source)]
        else:
            helpers = library.helpers(Unit("", main, source))
            name = module_name(main, {helper.name for helper in helpers})
            units = [Unit(name, main, source), *helpers]
        program = assemble(units, files)
    for unit in units:
        if unit.source.losses:
            raise InputError(str(unit.source.losses[0].note))
    return program


def module_name(filename: str, taken: Container[str]) -> str:
    """An identifier for the main module that hides no library and nothing in `taken`."""
    name = re.sub(r"\W|^(?=\d)|^$", "_", stem(filename), flags=re.ASCII)
    while name in LIBRARIES or name in taken or keyword.iskeyword(name) or name == "__main__":
        name += "_work"
    return name


def assemble(units: list[Unit], files: dict[str, bytes], needs: Container[str] = ()) -> Program:
    modules = tuple(
        Module(unit.name, unit.path, compile_steps(unit.source, needs)) for unit in units
    )
    sources = {label: text for unit in units for label, text in unit.source.texts.items()}
    imports = dict.fromkeys(name for unit in units for name in imported(unit))
    return Program(modules, sources, files, tuple(imports))
