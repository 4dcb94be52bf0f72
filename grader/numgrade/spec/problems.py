"""Faults in assignment.yaml, gathered so that they can all be reported at once."""

from dataclasses import dataclass, field

from numgrade.errors import InputError

Address = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""


class SpecError(InputError):
    faults: dict[Address, str]


@dataclass
class Problems:
    file: str
    lines: dict[Address, int] = field(default_factory=dict)
    found: dict[tuple[int, str], Address] = field(default_factory=dict)

    def line(self, address: Address) -> int:
        while address and address not in self.lines:
            address = address[:-1]
        return self.lines.get(address, 1)

    def at(self, address: Address, text: str) -> str:
        return f"{self.file}:{self.line(address)}: {text}"

    def add(self, address: Address, text: str) -> None:
        """A value gets one message: a second would be a consequence of the first."""
        if address not in self.found.values():
            self.found[self.line(address), text] = address

    def raise_any(self) -> None:
        if self.found:
            ordered = sorted(self.found, key=lambda entry: entry[0])
            error = SpecError("\n".join(f"{self.file}:{line}: {text}" for line, text in ordered))
            error.faults = {address: text for (_, text), address in self.found.items()}
            raise error
