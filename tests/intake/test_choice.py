import pytest

from numgrade.analysis import library

STARTER = '''\
import numpy as np
def fit(x):
    """Fits."""
    raise NotImplementedError
def predict(x):
    raise NotImplementedError()
'''
FIT = "def fit(x):\n    return x + 1\n"
PREDICT = "def predict(x):\n    return x + 2\n"
WORK = FIT + PREDICT
OTHER = WORK.replace("1", "3")


def said(work):
    return "\n".join(map(str, work.notes))


def test_the_expected_file_needs_no_note(take, notebook):
    beside_starter = {"ridge.py": WORK, "ridge.ipynb": notebook(STARTER)}
    for files in ({"ridge.py": WORK}, {"ridge.ipynb": notebook(WORK)}, beside_starter):
        work = take(files)
        assert (work.status, work.notes) == ("graded", ())


@pytest.mark.parametrize("name", ["ridge (1).py", "ridge-2.py", "XY ρ.PY", "ridge.py.txt"])
def test_a_renamed_file_is_graded_and_the_choice_is_told(take, load, name):
    work = take({name: WORK, "plots.py": "print(1)"})
    assert work.main == name
    assert name in said(work)
    assert work.programs[""].modules[0].name == "ridge"
    assert load(work)["fit"](1) == 2


def test_an_untouched_starter_is_no_candidate(take, notebook):
    work = take({"ridge.py": STARTER, "ridge.ipynb": notebook(WORK)})
    assert work.main == "ridge.ipynb"
    assert "ridge.py: Not graded: its answers are still blank" in said(work)


def test_untouched_starters_alone_are_graded(take, notebook):
    work = take({"ridge.py": STARTER, "ridge.ipynb": notebook(STARTER)})
    assert (work.status, work.main) == ("graded", "ridge.py")


def test_the_file_that_answers_most_is_graded_with_a_doubt_unless_a_rival_has_the_name(take):
    work = take({"basics.py": FIT.replace("1", "3"), "week 2.py": WORK})
    assert (work.main, "basics.py also holds" in work.doubts[0]) == ("week 2.py", True)
    assert take({"ridge.py": FIT.replace("1", "3"), "week 2.py": WORK}).status == "ambiguous"


def test_answers_where_no_code_runs_are_put_before_a_person(take, notebook):
    assert "answers.pdf" in take({"ridge.py": STARTER, "answers.pdf": "%PDF-1.4"}).doubts[0]
    prose = {"cell_type": "markdown", "source": WORK}
    assert "Markdown" in take({"ridge.ipynb": notebook(STARTER, prose)}).doubts[0]


def test_work_that_does_not_parse_still_beats_the_starter(take):
    assert take({"ridge.py": STARTER, "mine.py": "def fit(x)\n    return x"}).main == "mine.py"


def test_a_notebook_and_its_export_are_one_candidate(take, notebook):
    cells = notebook("%matplotlib inline", FIT, PREDICT + "fit(1)")
    assert take({"a.ipynb": cells, "b.py": f"# exported\n{WORK}"}).status == "graded"


@pytest.mark.parametrize(
    "names",
    [
        ("a.py", "b.py"),
        ("ridge.py", "ridge (1).py"),
        ("ridge.py", "ridge_final.py"),
        ("v1/ridge.py", "v2/ridge.py"),
        ("old/ridge.py", "second_try.py"),
    ],
)
def test_different_candidates_are_left_to_a_person(take, load, names):
    files = dict(zip(names, (WORK, OTHER), strict=True))
    work = take(files)
    assert (work.status, work.programs, set(work.candidates)) == ("ambiguous", {}, set(names))
    assert load(take(files, choice=names[1]))["fit"](1) == 4


def test_a_choice_that_is_no_longer_there_is_ignored(take):
    assert take({"ridge.py": WORK}, choice="gone.py").main == "ridge.py"


@pytest.mark.parametrize("rival", ["ridge_old.py", "try.py", "backup/ridge.py", "r.zip/ridge.py"])
def test_the_expected_name_beats_a_copy_that_was_set_aside(take, rival):
    work = take({"ridge.py": WORK, rival: OTHER})
    assert work.main == "ridge.py"
    assert f"{rival}: Not graded" in said(work)


def test_the_expected_name_does_not_beat_a_file_that_answers_more(take):
    assert take({"ridge.py": FIT, "try.py": OTHER}).status == "ambiguous"


def test_the_same_main_file_with_different_helpers_is_ambiguous(take):
    main = f"import util\n{WORK}"
    files = {"a/ridge.py": main, "a/util.py": "k = 1", "b/ridge.py": main, "b/util.py": "k = 2"}
    assert take(files).status == "ambiguous"


def test_a_helper_that_defines_an_answer_is_no_rival(take):
    for main in (f"from parts import predict\n{FIT}", "from parts import *"):
        work = take({"ridge.py": main, "parts.py": PREDICT})
        assert (work.main, work.notes) == ("ridge.py", ())


def test_a_notebook_that_only_tries_the_script_is_no_rival(take, notebook):
    trial = notebook("import ridge\nfit = ridge.fit(1)")
    assert take({"ridge.py": WORK, "ridge.ipynb": trial}).main == "ridge.py"


def test_the_instructors_files_are_no_candidates(take):
    files = {"mine.py": WORK, "course.py": OTHER, "test_public.py": OTHER}
    assert take(files, files={"course.py": b""}).main == "mine.py"


def test_a_lone_file_with_misspelt_names_is_graded(take):
    assert take({"mine.py": "def ft(x):\n    return x"}).status == "graded"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("ridge.ipynb", b"", "empty"),
        ("ridge.py", b"", "empty"),
        ("ridge.ipynb", b'{"cells": [{"cell_ty', "cut off"),
        ("ridge.ipynb", b"[]", "no cells"),
        ("ridge.ipynb", b"[" * 100_000, "damaged"),
        ("ridge.ipynb", b'{"cells": []}', "no Python"),
        ("ridge.ipynb", b'{"cells": [\n<<<<<<< HEAD\n', "git merge"),
        ("ridge.ipynb", b"\n<!DOCTYPE html><html>", "web page"),
        ("ridge.py", b"{\\rtf1 def fit(x):}", "rich text"),
        ("ridge.py", b"# to do", "no Python"),
        ("ridge.py", b"Sorry, I ran out of time.\nThanks", "no Python"),
        ("ridge.py", bytes(range(256)) * 4, "not UTF-8 text"),
        ("ridge.py", b"x = 1\n" * 90_000, "limit of 500 kB"),
        ("report.pdf", b"%PDF-", "only report.pdf"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_nothing_readable_is_never_a_zero(take, name, content, cause):
    work = take({name: content})
    assert work.status == "unreadable"
    assert cause in work.reason


def test_a_damaged_notebook_beside_the_starter_is_unreadable(take):
    assert take({"ridge.py": STARTER, "ridge.ipynb": b'{"cells'}).status == "unreadable"


def test_a_damaged_notebook_beside_real_work_is_a_note(take):
    work = take({"ridge.py": WORK, "ridge.ipynb": b'{"cells'})
    assert work.status == "graded"
    assert "ridge.ipynb is cut off" in said(work)


def test_content_decides_between_notebook_and_script(take, load, notebook):
    for files in ({"ridge.py": notebook(WORK)}, {"ridge.ipynb": WORK}):
        work = take(files)
        assert load(work)["fit"](1) == 2
        assert "was read as one" in said(work)


def test_the_likeliest_file_is_read_before_the_limit_on_code_is_met(take, monkeypatch):
    monkeypatch.setattr(library, "MAX_PARSED", 200)
    work = take({**{f"a{n}.py": OTHER for n in range(9)}, "ridge.py": WORK})
    assert work.main == "ridge.py"
    assert "code in all" in said(work)


def test_only_a_lone_file_named_after_its_submission_is_graded_without_a_note(take):
    assert take({"s1.py": WORK}, key="s1").notes == ()
    for files in ({"mine.py": WORK}, {"s1.py": WORK, "plots.py": "print(1)"}):
        assert "graded as ridge.py" in said(take(files, key="s1"))
