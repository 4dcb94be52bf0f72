"""A main file and the modules it reaches, as steps that a sandbox can run."""

import warnings
from collections.abc import Container

from numgrade.analysis.imports import Unit, imported, make_absolute
from numgrade.analysis.library import Library, strictly_read
from numgrade.errors import InputError
from numgrade.parsing.steps import compile_steps
from numgrade.parsing.syntax import never_runs
from numgrade.wire.program import Module, Program


def build_program(main: str, files: dict[str, bytes]) -> Program:
    """For an instructor's code, in which a syntax error is an `InputError` and not a note."""
    units = strictly_read(Library(files), main)
    program = assemble(units, files)
    for lost in (lost for unit in units for lost in unit.source.losses):
        raise InputError(str(lost.note))
    return program


def assemble(
    units: list[Unit], files: dict[str, bytes], needs: Container[str] = (), home: str = ""
) -> Program:
    for unit in units:
        make_absolute(unit)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        modules = tuple(
            Module(
                unit.name, unit.source.path.removeprefix(home), compile_steps(unit.source, needs)
            )
            for unit in units
        )
    sources = {label: text for unit in units for label, text in unit.source.texts.items()}
    imports = dict.fromkeys(
        name
        for unit in units
        for name in imported(unit, (n for n, _ in unit.source.statements if not never_runs(n)))
    )
    return Program(modules, sources, files, tuple(imports))
