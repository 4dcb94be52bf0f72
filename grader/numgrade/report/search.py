"""Finding a student by a name typed in any letters. index.js simplifies a query likewise."""

import re
import unicodedata

from numgrade.records.grade import Grade

_APOSTROPHES = re.compile("['’‘ʼʻ`´]")


def simplified(text: str) -> str:
    """In lower case, without accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", _APOSTROPHES.sub("", text).lower())
    if letters.isascii():
        return letters
    return "".join(letter for letter in letters if not unicodedata.category(letter).startswith("M"))


def haystack(grade: Grade) -> str:
    """A student is found if this holds every word of the `simplified` query."""
    who = f"{grade.student.id} {grade.student.name}"
    if not who.isascii():
        from anyascii import anyascii  # for ø, ł and ß, which are not a letter and an accent

        who += f" {anyascii(who)}"
    return simplified(" ".join((who, grade.status, *grade.attention)))
