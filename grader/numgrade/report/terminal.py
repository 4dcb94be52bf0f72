"""A run of the public cases, in colour. Only ASCII is added, so every console can show it."""

import shutil
import sys
import textwrap
from collections.abc import Iterator
from typing import Any

import click

from numgrade.records.result import Result
from numgrade.records.suite import Suite
from numgrade.report.account import Account, State
from numgrade.report.marking import STATUS_TITLES
from numgrade.report.progress import Progress, progress
from numgrade.report.text import account_lines, notes_text, wrapped
from numgrade.report.wording import decimal, one_line, visible

_STYLES: dict[str, dict[str, Any]] = {
    "passed": {"fg": "green", "bold": True},
    "partial": {"fg": "yellow", "bold": True},
    "failed": {"fg": "red", "bold": True},
    "todo": {"dim": True},
    "name": {"bold": True},
    "label": {"dim": True},
    "hint": {"fg": "cyan", "bold": True},
    "expected": {"fg": "green"},
    "returned": {"fg": "red"},
    "warning": {"fg": "yellow"},
}
_BADGES: dict[State, str] = {"passed": "PASS", "partial": "FAIL", "failed": "FAIL", "todo": "TODO"}
_INDENT = " " * 6


def print_result(suite: Suite, result: Result) -> None:
    """`result` may hold only some of the suite's questions."""
    click.echo("\n".join(_lines(suite, result, progress(suite, result))))


def _columns(margin: int = 0) -> int | None:
    """The room for text. A terminal would break a long line in the middle of a number."""
    return shutil.get_terminal_size().columns - margin if sys.stdout.isatty() else None


def _paint(text: str, role: str) -> str:
    return click.style(text, **_STYLES[role]) if role in _STYLES else text


def _lines(suite: Suite, result: Result, run: Progress) -> Iterator[str]:
    source = f" ({one_line(result.main)})" if result.main and not suite.interface.files else ""
    yield _paint(suite.title, "name") + source
    yield ""
    if result.status == "graded":
        yield from _questions(run.accounts)
    else:
        yield _paint(f"{STATUS_TITLES[result.status]}.", "failed")
        yield wrapped(visible(result.reason), _columns())
        yield ""
    if result.notes:
        yield _paint("Notes on reading your work", "warning")
        yield wrapped(notes_text(result.notes), _columns())
        yield ""
    for warning in run.warnings:
        yield _paint(warning, "warning")
    if result.status == "graded":
        yield _paint(run.headline, "passed" if run.passed else "name")
        yield from run.remarks


def _questions(accounts: tuple[Account, ...]) -> Iterator[str]:
    width = max((len(account.name) for account in accounts), default=0)
    spaced = True
    for account in accounts:
        body = list(account_lines(account, _paint, brief=True, width=_columns(len(_INDENT))))
        if body and not spaced:
            yield ""
        badge = _BADGES[account.state] if account.headline != "no public cases" else "    "
        score = f"{decimal(account.score):>5} / {decimal(account.points):<5}"
        state = account.state
        if not account.points:
            score = " " * len(score)
        if account.form_only:
            badge, state = ("FORM", "partial") if state == "passed" else (badge, state)
        yield (
            f"{_paint(badge, state)}  {_paint(account.name.ljust(width), 'name')} "
            f"{score} {_paint(account.headline, 'label')}"
        )
        spaced = bool(body)
        if body:
            yield textwrap.indent("\n".join(body), _INDENT)
            yield ""
    if not spaced:
        yield ""
