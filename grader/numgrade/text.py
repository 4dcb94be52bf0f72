"""Users' bytes as text."""

import math

from charset_normalizer import CharsetMatch, from_bytes

from numgrade.errors import InputError


def decode(data: bytes, name: str) -> tuple[str, str]:
    """The text, without a byte-order mark, and the encoding it was saved in."""
    match = min(from_bytes(data, threshold=math.inf), key=_rank, default=None)
    if match is None or (match.encoding not in ("ascii", "utf_8") and "\0" in str(match)):
        raise InputError(f"{name} is not a text file. Save it as UTF-8 text.")
    return str(match), match.encoding


def _rank(match: CharsetMatch) -> tuple[bool, float, bool]:
    """The library ranks by likeness to prose, which code and tables are not."""
    names = match.could_be_from_charset
    return "utf_8" not in names, match.chaos, "cp1252" not in names
