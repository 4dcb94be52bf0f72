"""`python -m benchmarks [SECTION...]`."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from benchmarks import costs, course, page, peers
from benchmarks.bench import Bench, Row
from benchmarks.timing import BenchmarkError

_SECTIONS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    section.__name__: section
    for section in (
        *(peers.analysis, peers.pytorch, peers.scripts, peers.imports, peers.notebooks),
        *(peers.local, course.assignments, course.newer, costs.tests, costs.arrays),
        *(costs.hanging, costs.rerun, costs.scale),
    )
}
_LISTED = "\n".join(f"  {name:12} {section.__doc__}" for name, section in _SECTIONS.items())


@click.command(epilog=f"\b\nSections:\n{_LISTED}")
@click.argument("names", metavar="[SECTION]...", nargs=-1, type=click.Choice(list(_SECTIONS)))
@click.option("--write", is_flag=True, help="Put the table in docs/performance.md.")
@click.option("--trial", is_flag=True, help="Tiny classes: check the scores, not the speed.")
@click.option(
    "--keep",
    metavar="DIR",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Leave the assignments, submissions and results in this new folder, for profiling.",
)
def main(names: tuple[str, ...], write: bool, trial: bool, keep: Path | None) -> None:
    """Time numgrade beside its peers, in every section or in those named."""
    if write and (names or trial):
        raise click.UsageError("--write replaces the whole table, so it needs a full run.")
    if keep and keep.exists() and any(keep.iterdir()):
        raise click.UsageError(f"{keep} holds other files. Give a new folder with --keep.")
    rows, failed = [], []
    if write:
        page.surroundings()
    with tempfile.TemporaryDirectory(prefix="numgrade-benchmarks-") as temporary:
        for name, section in _SECTIONS.items():
            if names and name not in names:
                continue
            start = time.perf_counter()
            try:
                for row in section(Bench((keep or Path(temporary)) / name, trial)):
                    click.echo(page.line(row), err=True)
                    rows.append(row)
            except BenchmarkError as error:
                click.echo(f"error: {error}", err=True)
                failed.append(name)
            click.echo(f"Section {name} took {time.perf_counter() - start:.0f} s.\n", err=True)
    text = page.markdown(rows)
    click.echo(text)
    if failed:
        raise BenchmarkError(f"These sections failed: {', '.join(failed)}.")
    if write:
        page.write(text)


if __name__ == "__main__":
    try:
        main(prog_name="python -m benchmarks")
    except BenchmarkError as problem:
        sys.exit(f"error: {problem}")
