"""index.html: the class at a glance, and each student in full. Staff only.

The students travel as one JSON array, the pool, in which an entry refers to earlier ones by
position. Their HTML is drawn here and stored in pieces, so what many students share, such as a
case's inputs, is stored once. The page joins the pieces of a student when it opens them.
"""

import base64
import hashlib
import re
from functools import lru_cache
from itertools import count
from typing import BinaryIO

import msgspec

from numgrade.records.grade import Grade
from numgrade.records.result import Provenance
from numgrade.records.suite import Suite
from numgrade.report.account import aliases
from numgrade.report.cards import Cards
from numgrade.report.filenames import FEEDBACK
from numgrade.report.html import assets, macros, template
from numgrade.report.marking import STATUS_TITLES
from numgrade.report.search import haystack
from numgrade.report.tally import BINS, Tally
from numgrade.report.wording import one_line, visible
from numgrade.store.standing import maximums

_REMEMBERED = 4096  # a piece that is forgotten is merely stored again
_POOL = "<!-- pool -->"
_SEAMS = re.compile(r"(?=<d[lt][ >]|<details|<section|<blockquote|<ul|</dl>)")


class ClassReport:
    """`spool` is an empty file that holds the pool until the totals are known."""

    def __init__(self, suite: Suite, spool: BinaryIO) -> None:
        self._suite = suite
        self._spool = spool
        self._tally = Tally(suite)
        self._cards = Cards(suite, staff=True, pictures=False)
        self._columns = {name: points for name, points in maximums(suite).items() if name}
        self._positions = count()
        self._students: list[int] = []
        self._piece = lru_cache(_REMEMBERED)(self._store)
        self._software = lru_cache(16)(macros("student.html").software)
        self._html = lru_cache(_REMEMBERED // 16)(self._store_html)

    def add(self, grade: Grade, feedback_name: str) -> None:
        student, cards, draw = grade.student, self._cards, macros("student.html")
        provenance = grade.result.provenance if grade.result else Provenance()
        libraries = ", ".join(map(" ".join, provenance.libraries.items()))
        software = (provenance.grader, provenance.suite, provenance.sandbox, libraries)
        panel = (
            draw.heading(grade, STATUS_TITLES[grade.status]),
            cards.overview(grade),
            *(card.section for card in (*cards.questions(grade), *cards.written(grade))),
            draw.provenance(grade, self._software(*software)),
        )
        entry = {
            "id": one_line(student.id),
            "name": one_line(student.name),
            "status": grade.status,
            "score": grade.score,
            "late": grade.days_late,
            "scores": list(map(grade.scores.get, self._columns)),
            "attention": visible(" ".join(grade.attention)),
            "tags": self._tally.add(grade),
            "haystack": haystack(grade),
            "panel": [self._html(str(html)) for html in panel if html],
            "feedback": f"{FEEDBACK}/{feedback_name}",
        }
        self._students.append(self._store(entry))

    def write(self, file: BinaryIO) -> None:
        script = assets("index.js")
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        page = template("index.html").render(
            suite=self._suite,
            tally=self._tally,
            bins=BINS,
            aliases=aliases,
            script=script,
            allowed=f"script-src 'sha256-{digest}'",
        )
        before, after = page.split(_POOL)
        file.write(before.encode())
        self._spool.seek(0)
        while chunk := self._spool.read(1 << 16):
            file.write(chunk)
        # The page finds everything else from this last entry.
        contents = {"students": self._students, "columns": list(self._columns.items())}
        file.write(_json(contents) + after.encode())

    def _store(self, entry: object) -> int:
        self._spool.write(_json(entry) + b",\n")
        return next(self._positions)

    def _store_html(self, html: str) -> int:
        return self._store(list(map(self._piece, _SEAMS.split(html))))


def _json(value: object) -> bytes:
    """With no "</" and no "<!" in it, nothing can end the script element that holds it."""
    return msgspec.json.encode(value).replace(b"</", rb"<\/").replace(b"<!", rb"\u003c!")
