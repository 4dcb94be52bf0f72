"""`grade new`."""

from pathlib import Path

import click

from numgrade.spec.scaffold import create


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def new(folder: Path) -> None:
    """Write a small working assignment to edit.

    The folder's name becomes the assignment's name.
    """
    create(folder)
    click.echo(f"Wrote {folder}. Edit assignment.yaml and the reference solution beside it, then:")
    place = f'"{folder}"' if " " in str(folder) else folder
    click.echo(f"  grade verify {place}\n  grade build {place} --out dist")
