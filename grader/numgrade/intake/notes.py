"""Keeping a list of notes short enough to be read."""

from numgrade.records.result import Note

_SHOWN = 12


def abridged(notes: list[Note], what: str) -> list[Note]:
    """The first few, then a count that ends with `what`."""
    if len(notes) <= _SHOWN + 1:
        return notes
    return [*notes[:_SHOWN], Note(f"{len(notes) - _SHOWN:,} more {what}.")]
