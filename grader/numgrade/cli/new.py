"""`grade new`."""

from pathlib import Path

import click

from numgrade.spec.scaffold import SHAPES, create


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--shape",
    type=click.Choice(SHAPES),
    default=SHAPES[0],
    show_default=True,
    help="What students work in: one file of functions, a notebook, or several modules.",
)
def new(folder: Path, shape: str) -> None:
    """Write a small working assignment to edit.

    The folder's name becomes the assignment's name.
    """
    create(folder, shape=shape)
    click.echo(f"Wrote {folder}. Edit assignment.yaml and the reference solution beside it, then:")
    place = f'"{folder}"' if " " in str(folder) else folder
    click.echo(f"  grade verify {place}\n  grade build {place} --out dist")
