"""Users' bytes as text."""

from charset_normalizer import from_bytes

from numgrade.errors import InputError


def decode(data: bytes, name: str) -> tuple[str, str]:
    """The text, without a byte-order mark, and the encoding it was saved in."""
    match = from_bytes(data).best()
    if match is None:
        raise InputError(f"{name} is not a text file. Save it as UTF-8 text.")
    return str(match), match.encoding
