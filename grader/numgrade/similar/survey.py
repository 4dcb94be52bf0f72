"""The traits of a whole class, read on every core if the class is large."""

from array import array
from collections.abc import Collection, Sequence
from itertools import chain

from numgrade.batch.spread import spread
from numgrade.records.suite import Suite
from numgrade.similar.code import fixed_names, starter_code
from numgrade.similar.traits import Traits
from numgrade.similar.works import Entry, read

Profile = dict[str, "array[int]"]
"""A submission's traits by part, without the starter's. Arrays take a tenth of a set's memory."""

_CHUNK = 25


class Survey:
    """Reads submissions into profiles, leaving out the traits of the starter."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.fixed: Collection[str] = fixed_names(suite)
        self.given: set[int] = set().union(*Traits(starter_code(suite), self.fixed).parts.values())

    def profiles(self, entries: Sequence[Entry]) -> list[Profile]:
        chunks = [entries[start : start + _CHUNK] for start in range(0, len(entries), _CHUNK)]
        return [*chain.from_iterable(spread(self._profiles, chunks))]

    def _profiles(self, entries: Sequence[Entry]) -> list[Profile]:
        return [
            {
                part: array("q", own)
                for part, keys in Traits(code, self.fixed).parts.items()
                if (own := keys - self.given)
            }
            for code in read(entries, self.suite)
        ]
