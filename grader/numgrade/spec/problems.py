"""Faults in assignment.yaml, gathered so that they can all be reported at once."""

from dataclasses import dataclass, field

from numgrade.errors import InputError

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""


@dataclass
class Problems:
    file: str
    lines: dict[Place, int] = field(default_factory=dict)
    found: dict[tuple[int, str], Place] = field(default_factory=dict)

    def line(self, place: Place) -> int:
        while place and place not in self.lines:
            place = place[:-1]
        return self.lines.get(place, 1)

    def at(self, place: Place, text: str) -> str:
        return f"{self.file}:{self.line(place)}: {text}"

    def add(self, place: Place, text: str) -> None:
        """A value gets one message: a second would be a consequence of the first."""
        if place not in self.found.values():
            self.found[self.line(place), text] = place

    def raise_any(self) -> None:
        if self.found:
            ordered = sorted(self.found, key=lambda entry: entry[0])
            raise InputError("\n".join(f"{self.file}:{line}: {text}" for line, text in ordered))
