"""What to tell someone whose grades.db cannot be used."""

import sqlite3
import zlib
from pathlib import Path

import msgspec

from numgrade.errors import GraderError, InputError, NumgradeError
from numgrade.store.spare import SPARE, read_spare

DECODING_FAILURES = (msgspec.DecodeError, zlib.error, UnicodeError, TypeError)
# SQLite reports these kinds of damage in the same class as a full disk or a busy file.
_SIGNS = ("no such ", "has no column", "not decode", "unsupported file format")


def explained(error: sqlite3.Error, path: Path) -> NumgradeError:
    passing = isinstance(error, sqlite3.OperationalError | sqlite3.IntegrityError)
    if passing and not any(sign in str(error) for sign in _SIGNS):
        return GraderError(
            f"Cannot use {path}: {error}. What was saved is safe; mend that and try again."
        )
    spare = read_spare(path.parent)
    advice = (
        f"{SPARE} beside it holds the marks: {len(spare.marks):,} decisions. To restore them, "
        f"rename {path.name} and run `grade batch` again with the whole download and the roster."
        if spare.assignment or spare.marks
        else f"No {SPARE} lies beside it, so any marks exist only in that file. Put back a backup "
        "of it, or give another --out."
    )
    cause = str(error)[:200]
    return InputError(f"{path} is damaged or is not a numgrade database ({cause}). {advice}")
