"""`python -m benchmarks.similar DATA`."""

import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import click

from benchmarks.similar import classes, disguises, tools

_DISGUISES: dict[str, Callable[..., str]] = {
    "renamed": partial(disguises.disguised, disguises.RENAMED),
    "everyday": partial(disguises.disguised, disguises.EVERYDAY),
    "rewritten": partial(disguises.disguised, disguises.REWRITTEN),
    "minified": disguises.minified,
    "linted": disguises.linted,
    **{
        unknown.__name__: partial(disguises.disguised, (unknown, *disguises.EVERYDAY))
        for unknown in disguises.UNKNOWN
    },
}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--disguise", "kinds", multiple=True, type=click.Choice(list(_DISGUISES)))
@click.option("--tool", "names", multiple=True, type=click.Choice(list(tools.TOOLS)))
@click.option("--seed", "seeds", multiple=True, default=(101, 102, 103), show_default=True)
@click.option("--students", default=200, show_default=True)
@click.option("--copies", default=30, show_default=True)
@click.option("--copied", default=classes.EXERCISES, help="How many exercises a copier takes.")
def main(
    data: Path, kinds: Sequence[str], names: Sequence[str], seeds: Sequence[int], **sizes: int
) -> None:
    """Count the copies among each tool's top pairs. DATA is Refactory's data.zip, unpacked."""
    click.echo("| Disguise | Tool | Copies found | Seconds | CPU seconds |\n|---|---|---|--:|--:|")
    for kind in kinds or _DISGUISES:
        runs: dict[str, list[tuple[int, float, float]]] = {
            name: [] for name in names or tools.TOOLS
        }
        for seed in seeds:
            files, copies = classes.simulated(data, seed, _DISGUISES[kind], **sizes)
            with tempfile.TemporaryDirectory() as scratch:
                tools.prepare(Path(scratch), data, files)
                for name, results in runs.items():
                    started = time.monotonic(), _cpu()
                    pairs = tools.TOOLS[name](Path(scratch))[: len(copies)]
                    found = len(copies & {frozenset(pair) for pair in pairs})
                    results.append((found, time.monotonic() - started[0], _cpu() - started[1]))
        for name, results in runs.items():
            counts, wall, cpu = zip(*results, strict=True)
            listed = ", ".join(map(str, counts))
            click.echo(f"| {kind} | {name} | {listed} | {median(wall):.1f} | {median(cpu):.1f} |")


def _cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main()
