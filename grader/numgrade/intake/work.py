"""What a submission's files amount to."""

from numgrade.intake.names import is_code
from numgrade.intake.program import build_program
from numgrade.records.submission import Work
from numgrade.records.suite import Suite


def take_in(files: dict[str, bytes], suite: Suite, choice: str | None = None) -> Work:
    own = {name: data for name, data in files.items() if name not in suite.files}
    main = choice or (suite.filename if suite.filename in own else next(filter(is_code, own), ""))
    if not main:
        return Work(
            "unreadable", f"No Python file or notebook was found. Hand in {suite.filename}."
        )
    return Work("graded", main=main, program=build_program(main, own))
