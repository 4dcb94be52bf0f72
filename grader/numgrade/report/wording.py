"""Numbers, lists and untrusted text, as every report writes them."""

import re

# Control codes, line separators, the marks that reverse text, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """`text` with every character that a terminal or browser would obey spelt out."""
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return visible(text).replace("\n", " ").replace("\t", " ")


def decimal(number: float, places: int = 2) -> str:
    """No exponent, no trailing zeros and no minus zero."""
    return f"{round(number, places) + 0.0:.{places}f}".rstrip("0").rstrip(".")


def counted(number: float, noun: str) -> str:
    shown = decimal(number)
    return f"{shown} {noun}{'' if shown == '1' else 's'}"
