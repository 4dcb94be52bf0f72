"""`python -m benchmarks [SECTION...]`."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from benchmarks import course, features, growth, page, peers
from benchmarks.bench import Bench, Row
from benchmarks.timing import BenchmarkError

Section = Callable[[Bench], Iterator[Row]]
_TARGET_COLUMNS = ("Work", "numgrade", "Beside", "Target", "Measured", "Result")
_TABLES: dict[tuple[str, Row], tuple[Section, ...]] = {
    ("Against the targets", _TARGET_COLUMNS): (
        *(peers.batch, peers.notebooks, peers.imports, peers.local),
        *(growth.scale, growth.rerun, growth.hanging),
    ),
    ("Every command on the bundled assignments", course.COLUMNS): (course.assignments,),
    ("Features and large inputs", features.COLUMNS): (
        features.tests,
        features.helpers,
        features.plots,
        features.arrays,
        features.outputs,
    ),
}
_SECTIONS = {s.__name__: (table, s) for table, sections in _TABLES.items() for s in sections}
_LISTED = "\n".join(f"  {name:12} {section.__doc__}" for name, (_, section) in _SECTIONS.items())


@click.command(epilog=f"\b\nSections:\n{_LISTED}")
@click.argument("names", metavar="[SECTION]...", nargs=-1, type=click.Choice(list(_SECTIONS)))
@click.option("--write", is_flag=True, help="Put the tables in docs/performance.md.")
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
        raise click.UsageError("--write replaces all the tables, so it needs a full run.")
    if keep and keep.exists() and any(keep.iterdir()):
        raise click.UsageError(f"{keep} holds other files. Give a new folder with --keep.")
    tables: dict[tuple[str, Row], list[Row]] = {}
    failed = []
    if write:
        page.surroundings()
    with tempfile.TemporaryDirectory(prefix="numgrade-benchmarks-") as temporary:
        for name, (table, section) in _SECTIONS.items():
            if names and name not in names:
                continue
            start = time.perf_counter()
            try:
                for row in section(Bench((keep or Path(temporary)) / name, trial)):
                    click.echo(page.line(row), err=True)
                    tables.setdefault(table, []).append(row)
            except BenchmarkError as error:
                click.echo(f"error: {error}", err=True)
                failed.append(name)
            click.echo(f"Section {name} took {time.perf_counter() - start:.0f} s.\n", err=True)
    text = page.markdown(tables)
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
