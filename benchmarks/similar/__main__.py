"""`python -m benchmarks.similar DATA`."""

import re
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import click

from benchmarks.similar import classes, disguises, rewrites, tools
from benchmarks.usage import Usage

_FURTHER = (
    *(rewrites.merged, rewrites.comprehensions, rewrites.flags, rewrites.split),
    *(rewrites.library_calls, rewrites.constants, rewrites.indirection, rewrites.live_padding),
    *(disguises.false_guards, disguises.detours, disguises.boxes),
)
"""Each is tried on top of the everyday disguises."""
_DISGUISES: dict[str, Callable[..., str]] = {
    "renamed": partial(disguises.disguised, disguises.RENAMED),
    "mixed": disguises.mixed,
    "everyday": partial(disguises.disguised, disguises.EVERYDAY),
    "rewritten": partial(disguises.disguised, disguises.REWRITTEN),
    "notebook": lambda *given: rewrites.notebook(disguises.disguised(disguises.EVERYDAY, *given)),
    "minified": disguises.minified,
    "linted": disguises.linted,
    **{
        further.__name__: partial(disguises.disguised, (further, *disguises.EVERYDAY))
        for further in _FURTHER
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
@click.option("--wrong", default=0, help="How many fail each exercise.")
def main(
    data: Path, kinds: Sequence[str], names: Sequence[str], seeds: Sequence[int], **sizes: int
) -> None:
    """Count the copies among each tool's top pairs. DATA is Refactory's data.zip, unpacked."""
    click.echo("| Disguise | Tool | Copies found | Stand out | Seconds | CPU seconds | MB |")
    for kind in kinds or _DISGUISES:
        runs: dict[str, list[tuple[int, Usage]]] = {name: [] for name in names or tools.TOOLS}
        for seed in seeds:
            files, copies = classes.simulated(data, seed, _DISGUISES[kind], **sizes)
            with tempfile.TemporaryDirectory() as scratch:
                tools.prepare(Path(scratch), data, files)
                for name, results in runs.items():
                    pairs, used = tools.TOOLS[name](Path(scratch))
                    results.append((len(copies & {*map(frozenset, pairs[: len(copies)])}), used))
        for name, results in runs.items():
            click.echo(f"| {kind} | {name} | {' | '.join(_cells(results))} |")


def _cells(results: list[tuple[int, Usage]]) -> list[str]:
    counts, usages = zip(*results, strict=True)
    verdicts = (re.search(r"(\S+) (?:pairs? )?stands? out", used.output) for used in usages)
    medians = (median(figures) for figures in zip(*(used[1:] for used in usages), strict=True))
    return [
        ", ".join(map(str, counts)),
        ", ".join(verdict[1] for verdict in verdicts if verdict),
        *(f"{figure:.1f}" for figure in medians),
    ]


if __name__ == "__main__":
    main()
