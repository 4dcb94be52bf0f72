"""`grade demo`."""

import shutil
import sys
from pathlib import Path

import click

from numgrade.cli.batch import batch
from numgrade.cli.build import build
from numgrade.cli.similar import similar
from numgrade.errors import InputError

STUDENTS = 200
_MARKER = ".numgrade-demo"


@click.command()
@click.argument("folder", metavar="[ASSIGNMENT]", required=False, type=click.Path(path_type=Path))
@click.option(
    "--out",
    default="demo",
    metavar="DIR",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where everything goes.",
)
@click.pass_context
def demo(context: click.Context, folder: Path | None, out: Path) -> None:
    """Build an assignment, simulate a class, grade it and look for copies."""
    from numgrade.demo.classroom import simulate
    from numgrade.demo.copiers import COPIERS
    from numgrade.spec.loader import load_assignment
    from numgrade.spec.scaffold import create

    if out.is_dir() and any(out.iterdir()) and not (out / _MARKER).exists():
        raise InputError(f"{out} holds other files. Give a new folder with --out.")
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARKER).touch()
    if folder is None:
        folder = out / "example"
        if not folder.exists():
            create(folder)
    context.invoke(build, folder=folder, out=out)
    shutil.rmtree(out / "submissions", ignore_errors=True)
    simulate(load_assignment(folder), out / "submissions", STUDENTS)
    click.echo(f"Simulated {STUDENTS} students in {out / 'submissions'}.")
    # The class is the instructor's own code, so a machine without a sandbox can still show it.
    unconfined = sys.platform == "win32"
    context.invoke(
        batch, folder=folder, submissions=out / "submissions", out=out, unconfined=unconfined
    )
    click.echo(
        f"\n{COPIERS[1]} copied {COPIERS[0]} and disguised it. The rest are made from the same "
        "few files, so some of them are alike too."
    )
    context.invoke(similar, folder=out)
