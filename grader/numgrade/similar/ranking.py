"""Scores every pair of submissions, as products of sparse matrices, and keeps the best.

A trait that h of n submissions hold weighs log(n / (h - 1)), and nothing once over half hold it.
In each part, a pair's evidence is the square of how alike the two are times the logarithm of the
weight that they share. The logarithm keeps one long function from outweighing agreement on many.
The score is the mean evidence, scaled by the mean likeness, plus a term for shared wrong values,
less the score that either of the two also has with a tenth of the class.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from numgrade.similar.survey import Profile
from numgrade.similar.traits import OTHER, TEXTUAL
from numgrade.similar.works import Entry

Grid = NDArray[np.float32]
Rows = NDArray[np.intp]

FEWEST_TO_JUDGE = 12
"""With fewer submissions there is no telling what is usual."""
_COMMON = math.log(2)
"""What a common trait counts for in how alike two are. It is never evidence by itself."""
_UNIT = 5.0
"""About the weight of one trait that only two hold."""
_STRIKING = 3.3
"""The evidence in two answers that are the same, with some 25 traits that nobody else holds."""
_LOWEST_THRESHOLD = 1.0
_NEAR, _FAR, _MARGIN = 2, 8, 2.0
_BLOCK, _SAMPLE = 2**19, 200


class Pair(NamedTuple):
    """Two submissions, by their places in the list of entries."""

    first: int
    second: int
    score: float


class Ranking(NamedTuple):
    pairs: list[Pair]
    """Most alike first."""
    threshold: float | None
    """The score above which a pair stands out from the class."""
    partly: list[Pair]
    """Those that do not stand out as a whole, but match strikingly in one part."""


class Part:
    """Who holds which traits, in one part of the assignment."""

    def __init__(self, held: Sequence[NDArray[np.int64]]) -> None:
        count = len(held)
        owners = np.repeat(np.arange(count), [len(keys) for keys in held])
        self.answered = np.array([len(keys) > 0 for keys in held])
        self.keys, columns, self.holders = np.unique(
            np.concatenate(held), return_inverse=True, return_counts=True
        )
        common = self.holders > max(3, count / 2)
        weights = np.where(common, _COMMON, np.log(count / np.maximum(self.holders - 1, 1)))
        self.weights = np.where(common, 0, weights)
        self.tells = bool((~common & (self.holders > 1)).any())
        """Whether any two share something uncommon here."""
        # Padding is most often one of a kind, and must not hide what lies beside it.
        bulk = np.where(self.holders == 1, weights / 20, weights)
        sizes = np.bincount(owners, bulk[columns], count).astype(np.float32) + 1e-6
        self._as_smaller, self._as_larger = sizes**0.85, sizes**0.15
        self._rarest = np.zeros(count, np.float32)
        np.maximum.at(self._rarest, owners, np.where(self.holders > 1, self.weights, 0)[columns])
        holds = csr_array(
            (np.sqrt(weights[columns], dtype=np.float32), (owners, columns)),
            shape=(count, len(self.keys)),
        )
        # What many hold is quicker as a dense matrix, and what one holds matches nothing.
        popular = ~common & (self.holders > count / 12) & (self.holders > 20)
        self._common, self._popular = holds[:, common].toarray(), holds[:, popular].toarray()
        self._rare = holds[:, ~common & ~popular & (self.holders > 1)]
        self._rare_by_trait = self._rare.T.tocsr()

    def compare(self, rows: Rows) -> tuple[Grid, Grid]:
        """How alike `rows` are to everyone, from 0 to 1, and the evidence in that.

        The smaller of two answers counts for most, so adding to a copy does little to hide it.
        """
        shared = (self._rare[rows] @ self._rare_by_trait).toarray()
        shared += self._popular[rows] @ self._popular.T
        size = np.minimum(self._as_smaller, self._as_smaller[rows, None])
        size *= np.maximum(self._as_larger, self._as_larger[rows, None])
        alike = (shared + self._common[rows] @ self._common.T) / size
        # An answer's traits come together, so all of them say no more than the rarest does.
        most = np.minimum(self._rarest, self._rarest[rows, None])
        return alike, alike * alike * np.minimum(np.log1p(shared / _UNIT), most)

    def uncommon(self, keys: Collection[int]) -> dict[int, int]:
        """Those of `keys` that carry weight, each with the number of its holders."""
        wanted = np.isin(self.keys, np.fromiter(keys, np.int64)) & (self.weights > 0)
        return dict(zip(self.keys[wanted].tolist(), self.holders[wanted].tolist(), strict=True))


class Comparison:
    """The scores of a class.

    `entries` begins with this term's `current` submissions. The rest, of earlier terms and the
    reference, are not compared with each other.
    """

    def __init__(
        self,
        entries: Sequence[Entry],
        profiles: Sequence[Profile],
        current: int,
        fixed: Collection[str],
    ) -> None:
        self.entries, self.current = entries, current
        self.many = max(5, len(entries) // 10)
        """What more submissions than this share is usual."""
        teams = [entry.team or f" {index}" for index, entry in enumerate(entries)]
        self._teams = np.unique(teams, return_inverse=True)[1]
        uses = Counter(part for profile in profiles for part in profile)
        self._named = {*TEXTUAL} | {
            part
            for part, count in uses.items()
            if part.partition(".")[0] in fixed or count > max(1, len(entries) / 3)
        }
        held: dict[str, list[NDArray[np.int64]]] = defaultdict(
            lambda: [np.empty(0, np.int64)] * len(entries)
        )
        for index, profile in enumerate(profiles):
            for name, keys in profile.items():
                part, own = held[self.part_of(name)], np.frombuffer(keys, np.int64)
                part[index] = np.union1d(part[index], own) if len(part[index]) else own
        self.parts = {name: Part(keys) for name, keys in held.items()}
        sharing = defaultdict(list)
        for index, entry in enumerate(entries):
            for mistake in entry.wrong.items():
                sharing[mistake].append(index)
        few = range(2, max(3, len(entries) // 20) + 1)
        self.wrong = {mistake: who for mistake, who in sharing.items() if len(who) in few}
        """Who gave each wrong answer that a few gave."""

    def part_of(self, name: str) -> str:
        """The part that a function is compared in. Those that students named share one."""
        return name if name in self._named else OTHER

    def rank(self, most: int) -> Ranking:
        """The `most` pairs with the highest scores above 0."""
        scores, peaks = np.zeros((2, self.current, len(self.entries)), np.float32)
        shares, height = self._shares(), max(1, _BLOCK // len(self.entries))
        for start in range(0, self.current, height):
            rows = np.arange(start, min(start + height, self.current))
            scores[rows], peaks[rows] = self._scores(rows, shares)
        if self.current < FEWEST_TO_JUDGE:
            return Ranking(_best(scores, scores, most), None, [])

        places = [-_NEAR, -_FAR, -self.many]
        near, far, crowd = np.array([np.partition(row, places)[places] for row in scores]).T
        # What either of a pair also has with many others is no sign of a link between the two.
        crowds = np.pad(crowd, (0, len(self.entries) - self.current))
        for row, own in zip(scores, crowd, strict=True):
            row -= np.maximum(crowds, own)
        threshold = _threshold(near - crowd, far - crowd, len(self.entries))
        peaks[scores > threshold] = 0
        return Ranking(_best(scores, scores, most), threshold, _best(peaks, scores, most))

    def _scores(self, rows: Rows, shares: dict[str, float]) -> tuple[Grid, Grid]:
        """The score of each of `rows` with everyone, and any striking evidence in a single part."""
        count, total = len(self.entries), max(1.0, sum(shares.values()))
        scores, agreement, asked, peaks = np.zeros((4, len(rows), count), np.float32)
        for name, share in shares.items():
            part = self.parts[name]
            alike, evidence = part.compare(rows)
            scores += share / total * evidence
            if name not in TEXTUAL:
                # A blank is no disagreement, and spare code is too easily added to be one.
                say = np.float32(share / 100 if name == OTHER else share)
                agreement += say * alike
                asked += np.outer(say * part.answered[rows], part.answered)
                striking = evidence > _STRIKING
                striking &= striking.sum(axis=1, keepdims=True) <= self.many
                np.maximum(peaks, evidence, out=peaks, where=striking)
        np.divide(agreement, asked, out=agreement, where=asked > 0)
        # Chance gives agreement in most parts far more often than in all, hence the high power.
        scores *= np.maximum(agreement + agreement**8, 0.2) / 2
        for who in self.wrong.values():
            here = [index - rows[0] for index in who if rows[0] <= index <= rows[-1]]
            scores[np.ix_(here, who)] += math.log(count / (len(who) - 1)) / 2 / total
        apart = self._teams[rows, None] != self._teams
        return scores * apart, peaks * apart

    def _shares(self) -> dict[str, float]:
        """What each part counts for. Two questions that the class answers alike count as one."""
        parts = {name: part for name, part in self.parts.items() if part.tells}
        overlaps = np.ones(len(parts))
        if self.current >= FEWEST_TO_JUDGE and len(parts) > 1:
            rows = np.unique(np.linspace(0, self.current - 1, _SAMPLE).astype(np.intp))
            others = rows[:, None] != rows
            table = np.array([part.compare(rows)[1][:, rows][others] for part in parts.values()])
            if (varied := table.std(axis=1) > 1e-6).sum() > 1:
                overlaps[varied] = np.corrcoef(table[varied]).clip(0).sum(axis=1)
        return {
            name: (0.5 if name in (OTHER, *TEXTUAL) else 1.0) / overlap
            for name, overlap in zip(parts, overlaps.tolist(), strict=True)
        }


def linked(pairs: Sequence[Pair]) -> list[tuple[float, list[int]]]:
    """The groups that ranked pairs join, each with the score of its best pair, best first."""
    groups: list[tuple[float, set[int]]] = []
    for first, second, score in pairs:
        joined = [group for group in groups if not group[1].isdisjoint((first, second))]
        if not joined:
            groups.append((score, {first, second}))
            continue
        joined[0][1].update((first, second), *(members for _, members in joined[1:]))
        groups = [group for group in groups if group not in joined[1:]]
    return [(score, sorted(members)) for score, members in groups]


def _best(figures: Grid, scores: Grid, most: int) -> list[Pair]:
    """The pairs with the highest figures, each once."""
    first, second = np.nonzero(np.triu(figures > 0.005, 1))
    found = figures[first, second].round(4)
    floor = np.partition(found, -most)[-most] if len(found) > most else 0
    (kept,) = np.nonzero(found >= floor)
    kept = kept[np.argsort(-found[kept], kind="stable")[:most]]
    places = zip(first[kept].tolist(), second[kept].tolist(), strict=True)
    return [Pair(a, b, max(0.0, float(scores[a, b]))) for a, b in places]


def _threshold(near: Grid, far: Grid, count: int) -> float:
    """The score above which a pair stands out.

    Honest scores thin out exponentially, and this is where they would have run out. The rate is
    taken from each submission's second and eighth nearest, so copies hardly move it.
    """
    scale = (near.mean() - far.mean()) / math.log(_FAR / _NEAR)
    reach = near.mean() + scale * (math.log(count) + _MARGIN)
    return float(np.clip(reach, _LOWEST_THRESHOLD, _STRIKING))
