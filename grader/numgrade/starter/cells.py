"""Notebooks as they are handed out: plain JSON, without outputs or an editor's metadata."""

import json
from collections.abc import Iterable
from typing import Any

from numgrade.errors import InputError
from numgrade.parsing.notebook import read_cells

RawCell = dict[str, Any]
RAISES = "raises-exception"
_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def cell(kind: str, text: str, attachments: dict[str, Any] | None = None) -> RawCell:
    made: RawCell = {"cell_type": kind, "metadata": {}, "source": text}
    if kind == "code":
        return made | {"outputs": [], "execution_count": None}
    return made | ({"attachments": attachments} if attachments else {})


def check_cell(*questions: str) -> RawCell:
    """The guard lets other code import the notebook, or its export, without running the check."""
    return cell("code", f'if __name__ == "__main__":\n    {check_call(*questions)}')


def check_call(*questions: str) -> str:
    return f"grade_check({', '.join(json.dumps(name, ensure_ascii=False) for name in questions)})"


def cells_of(data: bytes, name: str) -> list[RawCell]:
    """One for each that `read_cells` finds, with only its text and pasted images."""
    read = read_cells(data, name)
    stored = json.loads(data, strict=False).get("cells")
    if stored is None:
        raise InputError(f"{name} is in an old format. Open it in Jupyter and save it.")
    pasted = (raw.get("attachments") for raw in stored if isinstance(raw, dict))
    return [cell(one.kind, one.text, images) for one, images in zip(read, pasted, strict=True)]


def raising_cells(data: bytes, name: str) -> set[str]:
    """The labels of the cells that Jupyter's tag marks as meant to fail."""
    stored = (raw for raw in json.loads(data, strict=False).get("cells", ()) if type(raw) is dict)
    pairs = zip(read_cells(data, name), stored, strict=False)
    return {one.label for one, raw in pairs if RAISES in str(raw.get("metadata"))}


def notebook_bytes(cells: Iterable[RawCell], outputs: bool = False) -> bytes:
    listed = []
    for number, made in enumerate(cells, 1):
        text = made["source"]
        # An image that only a marked part showed is part of the solution.
        shown = {k: v for k, v in made.get("attachments", {}).items() if f"attachment:{k}" in text}
        fields = made if outputs else cell(made["cell_type"], text, shown)
        listed.append(fields | {"id": f"cell-{number}", "source": text.splitlines(keepends=True)})
    document = {"cells": listed, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return f"{json.dumps(document, indent=1, sort_keys=True, ensure_ascii=False)}\n".encode()
