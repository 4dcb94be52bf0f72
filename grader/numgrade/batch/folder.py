"""The checks that keep `grade batch` from spoiling what its --out folder already holds."""

from pathlib import Path

from numgrade.errors import InputError
from numgrade.records.suite import Suite
from numgrade.report.filenames import FEEDBACK
from numgrade.report.views import GRADEBOOK, INDEX, refuse_foreign_views
from numgrade.store.database import DATABASE
from numgrade.store.spare import SPARE, read_spare
from numgrade.store.traits import Traits


def refuse_others_files(out: Path) -> None:
    """Without a record beside them, even views of ours may be the last copy of a class's grades."""
    spare = read_spare(out)
    if not ((out / DATABASE).exists() or spare.assignment or spare.marks):
        named = [out / name for name in (GRADEBOOK, INDEX, SPARE)]
        for path in (*named, *(out / FEEDBACK).glob("*.html")):
            if path.exists():
                raise InputError(
                    f"{path} was there before, and `grade batch` writes files of that name. "
                    "Move it, or give another --out."
                )
    refuse_foreign_views(out)


def refuse_another_assignment(out: Path, held: Traits | None, suite: Suite) -> None:
    if held and (difference := held.difference(Traits.of(suite))):
        raise InputError(
            f'{out} holds the grades of "{held.title}", and "{suite.title}" seems to be another '
            f"assignment: {difference}. Give another --out. If it is the same one, rewritten, "
            "add --same-assignment."
        )
