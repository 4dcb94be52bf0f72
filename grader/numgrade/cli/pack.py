"""`grade pack`."""

from pathlib import Path

import click

from numgrade.cli.local import checker_for
from numgrade.errors import GraderError, InputError


@click.command()
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
def pack(file: Path | None) -> None:
    """Check your work and write the zip to hand in.

    Run it in the assignment's folder. Name FILE only if several files could be your work.
    """
    from numgrade.report.files import SHARED, replacing
    from numgrade.report.terminal import print_result
    from numgrade.report.wording import one_line
    from numgrade.student.check import PACKED
    from numgrade.student.pack import packed

    with checker_for(file) as checker:
        result = checker.check(file)
        if result.status != "graded":
            refusal = GraderError if result.status == "grader-error" else InputError
            advice = f" For example: grade pack {result.candidates[0]}" if result.candidates else ""
            raise refusal(one_line(f"Nothing was packed. {result.reason}{advice}"))
        print_result(checker.suite, result)
    files, content = packed(checker.folder, checker.suite, result)
    target = checker.folder / f"{checker.suite.name}{PACKED}"
    with replacing(target, SHARED) as stream:
        stream.write(content)
    click.echo(f"\nPacked {', '.join(files)}.\nHand in {target}")
