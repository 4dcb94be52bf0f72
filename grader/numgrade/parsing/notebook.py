"""The cells of a notebook. Its metadata is never looked at, since editors disagree on it."""

import json
from typing import Any

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.parsing.characters import plain


class Cell(Struct, frozen=True):
    label: str
    kind: str
    text: str
    images: tuple[str, ...]
    """In base64: a code cell's outputs, or what was pasted into a Markdown cell."""
    ran: bool = False
    """It was saved with a number, and with no error among its outputs."""


def read_cells(data: bytes, name: str) -> list[Cell]:
    advice = "Save or download the notebook again as .ipynb."
    try:
        document = json.loads(data, strict=False)
    except UnicodeError:
        raise InputError(f"{name} is not UTF-8 text, as a notebook must be. {advice}") from None
    except (ValueError, RecursionError) as error:
        if b"\n<<<<<<< " in data:
            raise InputError(f"{name} holds an unfinished git merge. Resolve it.") from None
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{name} is cut off or damaged{where}. {advice}") from None

    match document:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            return [
                _cell(cell, f"{name}, cell {number}")
                for number, cell in enumerate(cells, 1)
                if isinstance(cell, dict)
            ]
    raise InputError(f"{name} is not a notebook: it has no cells. {advice}")


def _cell(cell: dict[str, Any], label: str) -> Cell:
    listed = cell.get("outputs")
    outputs = [o for o in listed if isinstance(o, dict)] if isinstance(listed, list) else []
    bundles: list[object] = [output.get("data") for output in outputs]
    if isinstance(attachments := cell.get("attachments"), dict):
        bundles += attachments.values()
    images = tuple(
        _joined(bundle[kind])
        for bundle in bundles
        if isinstance(bundle, dict)
        for kind in ("image/png", "image/jpeg")
        if kind in bundle
    )
    text = _joined(cell.get("source", cell.get("input")))
    ran = bool(cell.get("execution_count")) and not any("ename" in output for output in outputs)
    return Cell(label, _joined(cell.get("cell_type")), plain(text), images, ran)


def _joined(value: object) -> str:
    if isinstance(value, list):
        return "".join([part for part in value if isinstance(part, str)])
    return value if isinstance(value, str) else ""
