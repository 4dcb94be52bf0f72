"""The manual's pages, and the parts of them that can be checked."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def without_blocks(page):
    return _FENCE.sub("", text(page))


def blocks(page, *languages):
    return [body for language, body in _FENCE.findall(text(page)) if language in languages]


def commands(page, program):
    """The lines of the page's shell examples that run `program`, without their comments."""
    lines = "".join(blocks(page, "sh", "console")).splitlines()
    return [line.partition(" #")[0].strip() for line in lines if line.startswith(f"{program} ")]


def section(page, heading):
    return text(page).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
