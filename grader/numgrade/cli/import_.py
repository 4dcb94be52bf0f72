"""`grade import`."""

from pathlib import Path

import click


@click.command("import")
@click.argument("notebook", type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path),
    help="A new or empty folder. Its name becomes the assignment's name.",
)
def import_(notebook: Path, out: Path) -> None:
    """Make an assignment from an Otter or nbgrader notebook.

    NOTEBOOK is the instructor's: an Otter Assign master, or nbgrader's source. Its code is run.
    """
    from numgrade.importing.run import import_notebook
    from numgrade.report.wording import counted

    done = import_notebook(notebook, out)
    click.echo(f"Wrote {out} from {done.tool}'s {notebook.name}: {done.points:g} points.")
    if done.questions:
        cases = f"{counted(done.values, 'case')} with a call, and {counted(done.tests, 'test')}"
        click.echo(f"  {counted(done.questions, 'question')} graded by {cases}")
    if done.written:
        click.echo(f"  {counted(done.written, 'question')} for a person to mark")
    for heading, lines in (
        ("Not carried over", done.lost),
        ("Tests that check nothing", done.empty),
        ("Also", done.remarks),
    ):
        if lines:
            click.secho(f"\n{heading}:", bold=True)
            click.echo("\n".join(f"  {line}" for line in lines))
    place = f'"{out}"' if " " in str(out) else out
    click.echo(f"\nNext:\n  grade verify {place}\n  grade build {place} --out dist")
