"""The reference, as programs that a sandbox can run."""

from numgrade.analysis.library import Library, strictly_read
from numgrade.errors import InputError
from numgrade.filenames import folder, is_notebook
from numgrade.intake.program import Assembly
from numgrade.intake.work import assemblies
from numgrade.records.suite import Suite
from numgrade.wire.program import Program


def reference_programs(
    suite: Suite, changed: dict[str, bytes] | None = None, whole: bool = False
) -> dict[str, Program]:
    """By `Question.file`. With `whole`, statements that no question needs run too."""
    assert suite.reference
    files = suite.reference.files | (changed or {})
    if suite.interface.files:
        made = assemblies(Library(files, suite.files), suite, "")
    else:
        units = strictly_read(Library(files), suite.reference.main)
        made = {"": Assembly(units, suite, suite.questions)}
    for unit in (unit for assembly in made.values() for unit in assembly.units):
        for lost in unit.source.losses:
            raise InputError(str(lost.note))
    laid_out = suite.private | {p: data for p, data in files.items() if not is_notebook(p)}
    return {file: each.program(laid_out, folder(file), whole) for file, each in made.items()}
