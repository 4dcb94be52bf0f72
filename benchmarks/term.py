"""`python -m benchmarks.term FOLDER`: times `grade course` on a simulated term, kept in FOLDER."""

import csv
import json
import random
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import click

from benchmarks.timing import require
from benchmarks.usage import numgrade
from numgrade.demo.classroom import simulate
from numgrade.spec.loader import load_assignment

_DAYS_LATE = (0,) * 17 + (1, 1, 2)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--students", default=1000, show_default=True)
@click.option("--assignments", default=12, show_default=True)
def main(folder: Path, students: int, assignments: int) -> None:
    """Grade a term, unless FOLDER holds it already, and time its totals."""
    names = [f"hw{week}" for week in range(1, assignments + 1)]
    if not (folder / "course.yaml").exists():
        _grade_term(folder, students, names)
    shutil.rmtree(folder / "graded", ignore_errors=True)
    shutil.copytree(folder / "unspent", folder / "graded")
    for run, options in {
        "spending slip days in every assignment": (),
        "again": (),
        "again, with --sheet": ("--sheet", "sheet.csv"),
    }.items():
        usage = numgrade(folder, "course", "course.yaml", "--out", "term", *options)
        click.echo(f"{run}: {usage}")
    with (folder / "term/course.csv").open(encoding="utf-8") as file:
        require("grade course", len([*csv.DictReader(file)]), students)


def _grade_term(folder: Path, students: int, names: list[str]) -> None:
    """One class is graded once, and its record is copied for each deadline."""
    folder.mkdir(parents=True, exist_ok=True)
    numgrade(folder, "new", "hw")
    simulate(load_assignment(folder / "hw"), folder / "class", students)
    ids = sorted(path.stem for path in (folder / "class").iterdir())
    file, rng = folder / "hw/assignment.yaml", random.Random(0)
    spec = file.read_text("utf-8").partition("\nwritten:")[0]
    for week, name in enumerate(names):
        due = datetime(2025, 9, 7, 12) + timedelta(weeks=week)
        file.write_text(f"{spec}\ndeadline: {{due: {due}, zone: UTC, penalty_per_day: 10}}\n")
        times = (f"{who},{due + timedelta(rng.choice(_DAYS_LATE), -60)}\n" for who in ids)
        (folder / "times.csv").write_text("id,submitted at\n" + "".join(times))
        if week:
            shutil.copytree(folder / "unspent" / names[0], folder / "unspent" / name)
        options = ("--out", f"unspent/{name}", "--roster", "times.csv")
        numgrade(folder, "batch", "hw", "class", *options)
    rows = "".join(f"{who}{',' * len(names)}\n" for who in ids)
    (folder / "sheet.csv").write_text(f"id,{','.join(names)}\n{rows}")
    items = {name: {"graded": f"graded/{name}", "column": name} for name in names}
    course = {"title": "A term", "roster": "sheet.csv", "slip_days": 3, "drop_lowest": 1}
    (folder / "course.yaml").write_text(json.dumps(course | {"assignments": items}, indent=1))


if __name__ == "__main__":
    main()
