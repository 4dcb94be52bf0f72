"""Small notebooks for tests."""

import json


def notebook(*cells):
    """A cell that starts with `md:` is Markdown, and a dict is a whole cell."""
    whole = [
        cell
        if isinstance(cell, dict)
        else {"cell_type": "markdown", "source": cell[3:]}
        if cell.startswith("md:")
        else {"cell_type": "code", "source": cell}
        for cell in cells
    ]
    return json.dumps({"cells": whole, "nbformat": 4}).encode()


def sources(content):
    return ["".join(cell["source"]) for cell in json.loads(content)["cells"]]


def check(name):
    return f'if __name__ == "__main__":\n    grade_check("{name}")'
