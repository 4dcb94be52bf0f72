"""`grade similar`."""

from pathlib import Path

import click

_MOST_LISTED = 10


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--also",
    multiple=True,
    metavar="DIR",
    type=click.Path(exists=True, path_type=Path),
    help="An earlier term to compare with: its graded folder, or its submissions.",
)
def similar(folder: Path, also: tuple[Path, ...]) -> None:
    """Rank the pairs of submissions in a graded folder by how alike they are."""
    from numgrade.errors import listed
    from numgrade.report.wording import one_line
    from numgrade.similar.run import PAGE, SHEET, find_similar

    findings = find_similar(folder, also)
    for note in findings.notes:
        click.echo(one_line(note))
    click.secho(findings.verdict, bold=True)
    for score, names in findings.groups[:_MOST_LISTED]:
        click.echo(one_line(f"  {score:4.1f}  {listed(names)}"))
    if rest := findings.groups[_MOST_LISTED:]:
        click.echo(f"  ... and {len(rest)} more")
    if findings.partly:
        click.echo("The page also shows the closest matches in a single answer.")
    click.echo(f"\nSide by side  {folder / PAGE}\nRanking       {folder / SHEET}")
