"""The assignment's column on a grade sheet: which it is, its maximum, and how it spells numbers."""

import re
import unicodedata

from msgspec import Struct

from numgrade.errors import InputError, did_you_mean
from numgrade.lms import headings, ids
from numgrade.lms.headings import BLACKBOARD_GRADES
from numgrade.lms.sheet import Sheet, is_points_possible

_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?")
_CANVAS = re.compile(r"(?P<title>.+?)\s*\(\d+\)")
_BRIGHTSPACE = re.compile(
    r"(?P<title>.+?) Points Grade(?:.*?Max ?Points:(?P<max>[\d.,]+))?.*", re.I
)
_PLAIN = ("grade", "score", "points", "mark")


class Column(Struct, frozen=True):
    index: int
    heading: str
    maximum: float | None
    decimal_mark: str

    def spell(self, score: float) -> str:
        """A score as the sheet writes it, to the two decimals that Canvas keeps."""
        return f"{round(score, 2):.2f}".rstrip("0").rstrip(".").replace(".", self.decimal_mark)


def parse_number(text: str) -> float | None:
    text = unicodedata.normalize("NFKC", text)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def find_column(sheet: Sheet, wanted: str | None, names: tuple[str, ...]) -> Column:
    """The column that the user named as `wanted`, or else the one with the assignment's `names`."""
    titles = _titles(sheet)
    index = _named(sheet, titles, wanted) if wanted else _guess(sheet, titles, names)
    if headings.SCALE in sheet.columns:
        raise InputError(
            f"{sheet.name} grades on a scale of words. Set the assignment's grade type to Point "
            "in Moodle and download the worksheet again."
        )
    maximum = _maximum(sheet, index)
    return Column(index, sheet.headings[index], parse_number(maximum), _mark(sheet, index, maximum))


def _headed(sheet: Sheet, heading: str) -> int | None:
    squashed = [ids.squashed(text) for text in sheet.headings]
    return squashed.index(ids.squashed(heading)) if ids.squashed(heading) in squashed else None


def _titles(sheet: Sheet) -> dict[int, str]:
    """The columns that take grades, each with the title that it has in the LMS."""
    if (grade := sheet.columns.get(headings.GRADE)) is not None:
        return {grade: sheet.headings[grade]}
    forms = (_CANVAS,) if ids.CANVAS in sheet.columns else (BLACKBOARD_GRADES, _BRIGHTSPACE)
    titles = {
        index: match["title"]
        for index, heading in enumerate(sheet.headings)
        for form in forms
        if (match := form.fullmatch(heading))
    }
    return titles or {i: h for i, h in enumerate(sheet.headings) if ids.squashed(h) in _PLAIN}


def _free(sheet: Sheet) -> dict[int, str]:
    """The headings of the columns that have no other role."""
    return {i: h for i, h in enumerate(sheet.headings) if h and i not in sheet.columns.values()}


def _called(sheet: Sheet, titles: dict[int, str], names: tuple[str, ...]) -> list[int]:
    """The columns that have one of these names: exactly, or else spelt alike."""
    labels = [*_free(sheet).items(), *titles.items()]
    exact = {index for index, label in labels if label in names}
    alike = {index for index, label in labels if _spelt_alike(label, names)}
    return sorted(exact or alike)


def _words(title: str) -> list[str]:
    """Runs of letters and whole numbers: "HW01" is "hw 1", but "HW 1.1" is not "HW 11"."""
    runs = re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", title).casefold())
    return [run.lstrip("0") or "0" for run in runs]


def _numbers(title: str) -> list[str]:
    return [word for word in _words(title) if word.isdigit()]


def _spelt_alike(title: str, names: tuple[str, ...]) -> bool:
    return any(
        "".join(_words(title)) == "".join(_words(name)) and _numbers(title) == _numbers(name)
        for name in names
    )


def _mentions(title: str, names: tuple[str, ...]) -> bool:
    """Whether a column's title holds one of the names, or is part of one, with no other number."""
    words, numbers = set(_words(title)), _numbers(title)
    numbered = [found for found in map(_numbers, names) if found]
    if numbers and numbered and not any(found == numbers for found in numbered):
        return False
    return any(words <= theirs or theirs <= words for theirs in (set(_words(n)) for n in names))


def _named(sheet: Sheet, titles: dict[int, str], wanted: str) -> int:
    found = _called(sheet, titles, (wanted,))
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f'{sheet.name} has several columns called "{wanted}". Give --column the whole '
            f"heading of one:{_listed(sheet, found)}"
        )
    choices = titles or _free(sheet)
    raise InputError(
        f'{sheet.name} has no grade column "{wanted}"{did_you_mean(wanted, choices.values())}. '
        f"It has:{_listed(sheet, list(choices))}"
    )


def _guess(sheet: Sheet, titles: dict[int, str], names: tuple[str, ...]) -> int:
    found = _called(sheet, titles, names)
    if len(found) == 1:
        return found[0]
    if len(titles) == 1:
        ((index, title),) = titles.items()
        # Moodle's column, and one of the user's own, are headed just "Grade".
        if title == sheet.headings[index] or _mentions(title, names):
            return index
        raise InputError(
            f'The only grade column of {sheet.name} is "{title}", and this assignment is '
            f'"{names[0]}". If that is the right column, name it with --column.'
        )
    found = found or list(titles)
    if choices := found or list(_free(sheet)):
        raise InputError(
            f'Cannot tell which column of {sheet.name} is for "{names[0]}". '
            f"Name one with --column:{_listed(sheet, choices)}"
        )
    raise InputError(
        f"{sheet.name} has no column for grades. Create the assignment in the LMS and download "
        'the sheet again, or add a column headed "grade".'
    )


def _listed(sheet: Sheet, indexes: list[int]) -> str:
    return "".join(f"\n  {sheet.headings[index]}" for index in indexes)


def _maximum(sheet: Sheet, index: int) -> str:
    """The column's maximum as it is written. Empty if the sheet does not say."""
    for form in (BLACKBOARD_GRADES, _BRIGHTSPACE):
        if match := form.fullmatch(sheet.headings[index]):
            return match["max"] or ""
    for row in filter(is_points_possible, sheet.others):
        return row.cell(index)
    column = sheet.columns.get(headings.MAXIMUM) or _headed(sheet, "Maximum grade")
    return next(filter(parse_number, (person.row.cell(column) for person in sheet.people)), "")


def _mark(sheet: Sheet, index: int, maximum: str) -> str:
    """The sheet's decimal mark, from this column, its maximum, or else any other column."""
    own = [person.row.cell(index) for person in sheet.people]
    others = (person.row.cell(column) for column in _free(sheet) for person in sheet.people)
    for cells in (own, [maximum], others):
        for cell in cells:
            if number := re.fullmatch(r"-?\d+([.,])\d+", cell):
                return number[1]
    return "," if sheet.grid.separator == ";" else "."
