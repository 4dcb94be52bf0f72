import sys
from types import SimpleNamespace

import pytest

from numgrade.student.kernel import grade_check


@pytest.fixture
def run_cells(folder, monkeypatch):
    def run(*cells):
        shell = SimpleNamespace(history_manager=SimpleNamespace(input_hist_raw=["", *cells]))
        monkeypatch.setattr(sys.modules["__main__"], "get_ipython", lambda: shell, raising=False)

    monkeypatch.chdir(folder)
    (folder / "scaling.ipynb").unlink()
    return run


def test_a_check_tests_what_was_run_with_no_notebook_on_disk(run_cells, folder, capsys):
    (folder / "mine.py").write_text("def mean(x): return sum(x) / len(x)", encoding="utf-8")
    run_cells(
        "def centre(x): return x",
        "from mine import mean\nfrom units import METRE",
        "def centre(x): return x - METRE * mean(x)",
    )
    grade_check("centre")
    shown = capsys.readouterr().out
    assert "2 of 2 public cases passed" in shown and "spread" not in shown


def test_a_misspelt_question_gets_a_message_and_no_traceback(run_cells, right, capsys):
    run_cells(right)
    grade_check("center")
    assert "centre" in capsys.readouterr().err
