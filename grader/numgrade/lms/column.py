"""The assignment's column on a grade sheet: which it is, its maximum, and how it spells numbers."""

import re
import unicodedata

from msgspec import Struct

from numgrade.errors import InputError, did_you_mean
from numgrade.lms import ids
from numgrade.lms.sheet import Sheet, is_points_possible

_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?")
_CANVAS = re.compile(r"(?P<title>.+?)\s*\(\d+\)")
_BLACKBOARD = re.compile(r"(?P<title>.+?)\s*\[Total Pts: (?P<max>[\d.,]+) [^\]]*\]\s*\|\d+", re.I)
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
        """To two decimals, which is what Canvas keeps and the other systems show."""
        return f"{round(score, 2):.2f}".rstrip("0").rstrip(".").replace(".", self.decimal_mark)


def parse_number(text: str) -> float | None:
    text = unicodedata.normalize("NFKC", text)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def find_column(sheet: Sheet, wanted: str | None, names: tuple[str, ...]) -> Column:
    """`wanted` is the user's choice. `names` are the assignment's, for when there is none."""
    titles = _titles(sheet)
    index = _named(sheet, titles, wanted) if wanted else _guess(sheet, titles, names)
    if "scale" in map(ids.squashed, sheet.headings) and ids.MOODLE in sheet.columns:
        raise InputError(
            f"{sheet.name} grades on a scale of words. Set the assignment's grade type to Point "
            "in Moodle and download the worksheet again."
        )
    maximum = _maximum(sheet, index)
    return Column(index, sheet.headings[index], parse_number(maximum), _mark(sheet, index, maximum))


def column_headed(sheet: Sheet, heading: str) -> int | None:
    squashed = [ids.squashed(text) for text in sheet.headings]
    return squashed.index(ids.squashed(heading)) if ids.squashed(heading) in squashed else None


def _titles(sheet: Sheet) -> dict[int, str]:
    """The columns that take grades, each with the title that it has in the LMS."""
    forms = (_CANVAS,) if ids.CANVAS in sheet.columns else (_BLACKBOARD, _BRIGHTSPACE)
    titles = {
        index: match["title"]
        for index, heading in enumerate(sheet.headings)
        for form in forms
        if (match := form.fullmatch(heading))
    }
    return titles or {i: h for i, h in enumerate(sheet.headings) if ids.squashed(h) in _PLAIN}


def _free(sheet: Sheet) -> dict[int, str]:
    return {i: h for i, h in enumerate(sheet.headings) if h and i not in sheet.columns.values()}


def _called(sheet: Sheet, titles: dict[int, str], names: tuple[str, ...]) -> list[int]:
    """An exact heading comes first: "HW 1.1" and "HW 11" differ only in punctuation."""
    labels = [*_free(sheet).items(), *titles.items()]
    exact = {index for index, label in labels if label in names}
    alike = {index for index, label in labels if ids.squashed(label) in map(ids.squashed, names)}
    return sorted(exact or alike)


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
    found = _called(sheet, titles, names) or list(titles)
    if len(found) == 1:
        return found[0]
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
    """As it is written; empty if the sheet does not say."""
    for form in (_BLACKBOARD, _BRIGHTSPACE):
        if match := form.fullmatch(sheet.headings[index]):
            return match["max"] or ""
    for row in filter(is_points_possible, sheet.others):
        return row.cell(index)
    column = column_headed(sheet, "Maximum grade")
    return next(filter(parse_number, (person.row.cell(column) for person in sheet.people)), "")


def _mark(sheet: Sheet, index: int, maximum: str) -> str:
    """That of the nearest decimal number: in the column, in its maximum, or in any other."""
    own = [person.row.cell(index) for person in sheet.people]
    others = (person.row.cell(column) for column in _free(sheet) for person in sheet.people)
    for cells in (own, [maximum], others):
        for cell in cells:
            if number := re.fullmatch(r"-?\d+([.,])\d+", cell):
                return number[1]
    return "," if sheet.table.separator == ";" else "."
