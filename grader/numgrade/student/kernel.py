"""A notebook's check cells. They test what the kernel has run: in Colab there is no file."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from numgrade.errors import NumgradeError
from numgrade.filenames import is_notebook
from numgrade.records.suite import Suite
from numgrade.report.terminal import print_result
from numgrade.starter.cells import cell, notebook_bytes
from numgrade.student.check import LocalChecker

_NOTEBOOK = "session.ipynb"
_unfinished: set[int] = set()
"""The numbers of the cells that were interrupted or never started."""


def grade_check(*questions: str) -> None:
    """Check these questions, or all of them, against the public cases."""
    shell = _shell()
    if shell is None:
        click.echo("Outside a notebook, check your work with `grade local`.")
        return
    # The history's first entry is blank, so cells keep the numbers that the kernel shows.
    history = list(enumerate(shell.history_manager.input_hist_raw))[1:]
    cells = (cell("code", "" if number in _unfinished else text) for number, text in history)
    try:
        with LocalChecker(Path.cwd()) as checker, tempfile.TemporaryDirectory() as scratch:
            name = _session_name(checker.suite, questions)
            file = Path(scratch, name) if name else None
            if file:
                file.write_bytes(notebook_bytes(cells))
            result = checker.check(file, questions, only_needed=True)
    except NumgradeError as error:
        click.echo(str(error), err=True)
        return
    # The kernel has shown these cells' errors already, and never sees a Markdown answer.
    failed = not all(question.passed for question in result.questions)
    notes = tuple(note for note in result.notes if failed and note.line)
    with click.Context(click.Command(None), color=True):
        print_result(replace(checker.suite, written=()), replace(result, main="", notes=notes))


def _session_name(suite: Suite, questions: Sequence[str]) -> str | None:
    """The notebook that this session stands for. With none, the saved files are checked."""
    if not suite.interface.files:
        return _NOTEBOOK
    asked = {q.file for q in suite.questions if q.name in questions and is_notebook(q.file)}
    files = asked if questions else set(filter(is_notebook, suite.interface.starter))
    return files.pop().rpartition("/")[2] if len(files) == 1 else None


def _shell() -> Any:
    return getattr(sys.modules["__main__"], "get_ipython", lambda: None)()


def _after_cell(result: Any) -> None:
    """Otherwise one endless loop, long since mended, would hold up every later check."""
    stopped = result.error_before_exec or isinstance(result.error_in_exec, KeyboardInterrupt)
    if stopped and result.info.store_history:
        _unfinished.add(len(_shell().history_manager.input_hist_raw) - 1)


if _shell() is not None:
    _shell().events.register("post_run_cell", _after_cell)
