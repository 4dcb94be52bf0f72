"""One `grade similar`, from a graded folder to similar.csv and similar.html."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from numgrade.errors import InputError, first_few
from numgrade.records.suite import Suite
from numgrade.report.files import replacing
from numgrade.report.gradebook import as_text, row_writer
from numgrade.report.html import head
from numgrade.report.wording import counted, decimal, visible
from numgrade.similar import works
from numgrade.similar.evidence import Evidence, evidence
from numgrade.similar.ranking import FEWEST_TO_JUDGE, Comparison, Pair, Ranking, linked
from numgrade.similar.survey import Survey
from numgrade.similar.traits import Traits
from numgrade.store.database import open_store
from numgrade.templating import render

SHEET, PAGE = "similar.csv", "similar.html"
_FEWEST_LISTED, _LISTED_EACH = 1000, 5
_MOST_SHOWN, _PARTLY_SHOWN, _NEXT_SHOWN = 200, 20, 10


class Similarities(NamedTuple):
    """What the command reports."""

    verdict: str
    notes: list[str]
    groups: list[tuple[float, list[str]]]
    """Those whom the pairs that stand out link together, with the highest score among them."""
    pairs: int
    """How many pairs stand out."""
    partly: bool
    """Whether other pairs match strikingly in a single answer."""


def find_similar(folder: Path, also: Sequence[Path] = ()) -> Similarities:
    """Compares a graded folder's submissions with each other and with those of `also`."""
    with tempfile.TemporaryDirectory(prefix="numgrade-") as scratch:
        suite, entries, current = _gather(folder, also, Path(scratch))
        notes = _scope(entries, current)
        entries += works.reference(suite)
        survey = Survey(suite)
        profiles = survey.profiles(entries)
        if empty := [e.name for e, profile in zip(entries, profiles, strict=True) if not profile]:
            count = counted(len(empty), "submission")
            notes.append(f"{count} had no code to compare: {first_few(empty)}.")

        comparison = Comparison(entries, profiles, current, survey.fixed)
        ranking = comparison.rank(max(_FEWEST_LISTED, _LISTED_EACH * current))
        standing = [pair for pair in ranking.pairs if pair.score > (ranking.threshold or math.inf)]
        groups = [(score, [entries[i].name for i in who]) for score, who in linked(standing)]
        verdict = _verdict(ranking, len(standing))
        findings = Similarities(verdict, notes, groups, len(standing), bool(ranking.partly))
        _write_page(folder / PAGE, survey, comparison, _shown(ranking, standing), findings)
    _write_sheet(folder / SHEET, entries, ranking.pairs)
    return findings


def _gather(
    folder: Path, also: Sequence[Path], scratch: Path
) -> tuple[Suite, list[works.Entry], int]:
    """The suite, this term's submissions and then earlier ones, and how many are this term's."""
    with open_store(folder) as store:
        suite, entries = store.suite(), works.graded(store, scratch)
    if not (current := len(entries)):
        raise InputError(f"{folder} holds no submissions.")
    for resolved, path in {path.resolve(): path for path in also}.items():
        if resolved == folder.resolve():
            raise InputError(f"--also {path} is this term's folder. Give an earlier term's.")
        entries += works.earlier(path, suite, Path(tempfile.mkdtemp(dir=scratch)))
    return suite, entries, current


def _shown(ranking: Ranking, standing: list[Pair]) -> dict[str, list[Pair]]:
    """The pairs that the page shows side by side, by its sections."""
    partly = ranking.partly[:_PARTLY_SHOWN]
    others = [p for p in ranking.pairs[len(standing) :][: 2 * _PARTLY_SHOWN] if p not in partly]
    return {"standing": standing[:_MOST_SHOWN], "partly": partly, "next": others[:_NEXT_SHOWN]}


def _write_sheet(path: Path, entries: list[works.Entry], pairs: list[Pair]) -> None:
    names = [as_text(entry.name) for entry in entries]
    with replacing(path) as file:
        write_row = row_writer(file)
        write_row(["student_a", "student_b", "score"])
        for first, second, score in pairs:
            write_row([names[first], names[second], decimal(score, 3)])


def _scope(entries: list[works.Entry], current: int) -> list[str]:
    """Notes on what was compared with what."""
    before = f", with {len(entries) - current:,} from earlier terms" * (len(entries) > current)
    compared = f"Compared {counted(current, 'submission')} with each other{before}"
    notes = [f"{compared} and with the reference."]
    if any(entry.team for entry in entries):
        notes.append("Members of one group on the roster were not compared with each other.")
    return notes


def _verdict(ranking: Ranking, standing: int) -> str:
    if not ranking.pairs:
        return "Nothing stands out: no two submissions share anything uncommon."
    if ranking.threshold is None:
        return (
            f"With fewer than {FEWEST_TO_JUDGE} submissions there is no telling what is usual. "
            "The pairs are only put in order."
        )
    line = f"{ranking.threshold:.1f}"
    if not standing:
        return f"Nothing stands out from the class. No pair scores over {line}."
    verb = "stands" if standing == 1 else "stand"
    return f"{counted(standing, 'pair')} {verb} out from the class, scoring over {line}."


def _write_page(
    path: Path,
    survey: Survey,
    comparison: Comparison,
    lists: dict[str, list[Pair]],
    findings: Similarities,
) -> None:
    entries = comparison.entries
    wanted = sorted({index for pairs in lists.values() for pair in pairs for index in pair[:2]})
    codes = works.read((entries[index] for index in wanted), survey.suite)
    traits = {index: Traits(code, survey.fixed) for index, code in zip(wanted, codes, strict=True)}

    def card(pair: Pair) -> tuple[works.Entry, works.Entry, float, Evidence]:
        found = evidence(comparison, pair, (traits[pair.first], traits[pair.second]), survey.given)
        return entries[pair.first], entries[pair.second], pair.score, found

    page = render(
        "term/similar.html",
        head=head,
        counted=counted,
        title=survey.suite.title,
        lists={name: [*map(card, pairs)] for name, pairs in lists.items() if pairs},
        findings=findings,
        sheet=SHEET,
        visible=visible,
    )
    with replacing(path) as file:
        file.write(page.encode())
