"""Views reach the disk whole or not at all."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from numgrade.errors import InputError

PRIVATE = 0o600
SHARED = 0o666
"""The mode of a file that holds no grade and no answer, which the umask then narrows."""
_DRAFT = ".draft-"
_ABANDONED_SECONDS = 3600


@contextmanager
def replacing(path: Path, mode: int = PRIVATE) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error.

    By default only its owner can read it.
    """
    draft = os.path.join(os.path.dirname(path), _DRAFT + secrets.token_hex(8))
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        os.replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            os.remove(draft)
        if isinstance(error, OSError) and error.filename == draft:
            advice = "Close it if another program has it open" if error.filename2 else "Mend that"
            raise InputError(
                f"Cannot write {path}: {error.strerror}. {advice}, and run this again."
            ) from None
        raise


def remove_abandoned_drafts(folder: Path) -> None:
    """A killed process leaves its draft behind. A recent one may still be in use."""
    for draft in folder.glob(f"{_DRAFT}*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
