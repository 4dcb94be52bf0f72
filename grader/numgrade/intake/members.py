"""What zips and tar archives have in common: their entries, and the errors of reading them."""

import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.intake.disk import MEGABYTE

CHUNK = MEGABYTE
_DAMAGE = (
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    RecursionError,
    ValueError,
)


class Member(Struct, frozen=True):
    """An entry of an archive. It can be read only while the archive is open."""

    name: str
    """A safe relative POSIX path, which may repeat or be too long for a file system."""
    size: int
    is_folder: bool
    is_link: bool
    """True for devices and pipes too."""
    chunks: Callable[[], Iterator[bytes]]
    """Gives the content, which is never more than `size` bytes."""

    def read(self) -> bytes:
        return b"".join(self.chunks())


class Allowance:
    """The bytes that tar archives may still decompress to, litter included.

    Archives that share one cannot get round it by being many.
    """

    def __init__(self, size: int = 250 * MEGABYTE) -> None:
        self.left = size


def too_many(label: str) -> InputError:
    return InputError(f"{label} holds too many files. Zip only the files that are asked for.")


def too_large(label: str, limit: int) -> InputError:
    return InputError(
        f"{label} unpacks to more than the limit of {limit / MEGABYTE:,.0f} MB. "
        "Zip only the files that are asked for."
    )


@contextmanager
def reading(label: str, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Turns what a damaged archive raises into an `InputError`. `errors` are its library's own."""
    damage: tuple[type[Exception], ...] = (*_DAMAGE, *errors)
    try:
        yield
    except damage as error:
        raise InputError(
            f"{label} is damaged or is not a {kind} ({error}). Make or download it again."
        ) from None
