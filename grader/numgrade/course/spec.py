"""Reads and checks course.yaml."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from numgrade.errors import InputError
from numgrade.spec.problems import Problems
from numgrade.spec.reader import read_yaml
from numgrade.spec.schema import NonNegative, Percent
from numgrade.store.database import DATABASE
from numgrade.text import decode

COLUMNS = ("student", "total", "slip_days_left")
"""The first columns of course.csv, which no assignment may be named after."""
_MAX_BYTES = 2_000_000

Count = Annotated[int, Meta(ge=0)]


class ItemSpec(Struct, frozen=True, kw_only=True):
    """One assignment's place in the course."""

    graded: str | None = None
    weight: NonNegative = 1.0
    excused: list[str] = []
    droppable: bool = True
    max_slip_days: Count | None = None
    column: str | None = None


class CourseSpec(Struct, frozen=True, kw_only=True):
    title: str
    assignments: dict[str, ItemSpec]
    roster: str | None = None
    slip_days: Count = 0
    drop_lowest: Count = 0
    behind_below: Percent = 60.0
    total_column: str | None = None


@dataclass(frozen=True)
class Course:
    spec: CourseSpec
    roster: Path | None
    folders: dict[str, Path]
    """By assignment, for those that have been graded."""
    problems: Problems
    """Knows the line of each key, for faults that show only once the grades are read."""


def load_course(file: Path) -> Course:
    """Raises one InputError for all faults. Paths start from the file's folder."""
    if file.stat().st_size > _MAX_BYTES:
        raise InputError(f"{file} is over {_MAX_BYTES:,} bytes, which no course.yaml is.")
    problems = Problems(str(file))
    spec = read_yaml(decode(file.read_bytes(), str(file))[0], CourseSpec, problems)

    def path(text: str) -> Path:
        return file.parent / Path(text.replace("\\", "/")).expanduser()

    roster = path(spec.roster) if spec.roster else None
    if roster and not roster.is_file():
        problems.add(("roster",), f"there is no file {roster}")
    folders: dict[str, Path] = {}
    for name, item in spec.assignments.items():
        address = ("assignments", name)
        if name in COLUMNS:
            problems.add(address, f'"{name}" is a column of course.csv. Choose another name.')
        if not item.graded:
            continue
        folder = path(item.graded)
        if not (folder / DATABASE).is_file():
            advice = 'Give the --out folder of `grade batch`, or leave "graded" out until then.'
            problems.add((*address, "graded"), f"{folder} holds no {DATABASE}. {advice}")
        elif twin := next((n for n, other in folders.items() if other.samefile(folder)), None):
            problems.add((*address, "graded"), f'{folder} is also the folder of "{twin}"')
        else:
            folders[name] = folder

    weighed = [item for item in spec.assignments.values() if item.weight]
    if not weighed:
        problems.add(("assignments",), "there is no assignment with a weight above 0")
    elif spec.drop_lowest >= len(weighed):
        problems.add(("drop_lowest",), f"this would drop all {len(weighed)} of the assignments")
    problems.raise_any()
    return Course(spec, roster, folders, problems)
