"""Users' bytes as text."""

import codecs
from importlib.util import decode_source

from numgrade.errors import InputError


def decode(data: bytes, name: str) -> tuple[str, str]:
    """The text, without a byte-order mark, and Python's name for the encoding it was saved in."""
    import chardet  # slow to load, and `grade local` reads only Python

    found = chardet.detect(
        data, max_bytes=len(data) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB
    )
    if found["encoding"] is None:
        raise InputError(f"{name} is not a text file. Save it as UTF-8 text.")
    return data.decode(found["encoding"], "replace"), codecs.lookup(found["encoding"]).name


def python_text(data: bytes, name: str) -> str:
    """Source code as Python reads it: UTF-8, unless one of its first two lines names a coding."""
    try:
        return decode_source(data)
    except (SyntaxError, ValueError, LookupError):
        raise InputError(
            f"Python cannot read {name}: it is not UTF-8 text, or its coding line is wrong. "
            "Save it as UTF-8."
        ) from None
