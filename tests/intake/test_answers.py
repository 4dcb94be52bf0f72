import base64

import pytest

from numgrade.intake.answers import MAX_TEXT
from numgrade.records.suite import Written

FIT = "def fit(x):\n    return x\n"
PNG = b"\x89PNG\r\n\x1a\npicture"
JPEG = b"\xff\xd8\xffpicture"
WRITTEN = (Written("why_free", 1, "Why?"), Written("curve", 1, "Draw it.", figure=True))


def markdown(text, **more):
    return {"cell_type": "markdown", "source": text, **more}


def drawn(text, image):
    output = {"data": {"image/png": base64.encodebytes(image).decode()}}
    return {"cell_type": "code", "source": text, "outputs": [{"text": "hi"}, output]}


@pytest.mark.parametrize(
    "code",
    [
        'why_free = """\nIt shifts.\n"""',
        'why_free = """\n"""\nwhy_free = "It shifts."',
        'why_free: str = ("It " + "shifts.").strip()',
        "why_free = r'''\n    It shifts.\n'''",
        'why_free = """\nIt shifts.',
        'why_free = """\n"""\nwhy_free += "It"\nwhy_free = why_free + """ shifts."""',
        'why_free = """It """ + "shifts."',
        '"""**Answer (why_free):** It shifts.\n\n### curve\n"""',
        "# %% [markdown]\n# **Answer (why_free):**\n#\n# It shifts.\n# %%\n# other",
    ],
)
def test_an_answer_is_read_from_a_script(take, code):
    answers = take(FIT + code, written=WRITTEN).answers
    assert {name: (a.text, a.source) for name, a in answers.items()} == {
        "why_free": ("It shifts.", "ridge.py")
    }


def test_formulas_in_an_answer_keep_their_backslashes(take):
    work = take(FIT + 'why_free = """\n$\\theta + \\xi$\n"""', written=WRITTEN)
    assert work.answers["why_free"].text == "$\\theta + \\xi$"


@pytest.mark.parametrize("heading", ["**Answer (why_free):**", "**Answer (why\\_free)**:"])
def test_an_answer_is_read_from_a_markdown_cell(take, notebook, heading):
    prompt = markdown("Write in the cell that starts `**Answer (why_free):**`, below.")
    cells = notebook(FIT, markdown(f"{heading} It\n\nshifts.\n**Answer (other):** No"), prompt)
    answer = take({"ridge.ipynb": cells}, written=WRITTEN).answers["why_free"]
    assert (answer.text, answer.source) == ("It\n\nshifts.", "ridge.ipynb, cell 2")


def test_an_answer_in_a_new_cell_below_its_heading_is_found(take, notebook):
    cells = notebook(FIT, markdown("**Answer (why_free):**"), markdown("It shifts."))
    assert take({"ridge.ipynb": cells}, written=WRITTEN).answers["why_free"].text == "It shifts."


def test_an_answer_runs_on_until_the_starters_next_cell(take, notebook):
    start = (FIT, markdown("**Answer (why_free):** It"), markdown("## shifts"), "x = 1")
    for end, text in (("### `curve`", "\n\nthus."), ("## Hand in", "\n\nthus."), ("Bye", "")):
        cells = notebook(*start, markdown("thus."), markdown(end))
        answer = take({"ridge.ipynb": cells}, written=WRITTEN).answers["why_free"]
        assert answer.text == "It\n\n## shifts" + text


@pytest.mark.parametrize(
    "export",
    [
        '"""**Answer (why_free):**\n\n## It\n\nshifts.\n\n### `curve`\n\nDraw it.\n"""',
        "# %% [markdown]\n# **Answer (why_free):**\n# ## It\n\n# %% [markdown]\n# shifts.\n# %%",
        "# **Answer (why_free):**\n\n# ## It\n\n# shifts.\n\n# ### `curve`\n",
    ],
)
def test_an_exported_answer_keeps_its_headings_and_later_cells(take, export):
    assert take(FIT + export, written=WRITTEN).answers["why_free"].text == "## It\n\nshifts."


@pytest.mark.parametrize("link", ["attachment:a.png", "data:image/png;base64,{}", "my%20proof.png"])
def test_a_picture_in_a_written_answer_is_kept(take, notebook, link):
    picture = PNG + bytes(MAX_TEXT)
    encoded = base64.b64encode(picture).decode()
    attached = {"a.png": {"image/png": encoded}} if "attachment" in link else {}
    cell = markdown(f"![a]({link.format(encoded)})\nIt shifts.", attachments=attached)
    files = {"ridge.ipynb": notebook(FIT, markdown("**Answer (why_free):**"), cell)}
    work = take(files | {"my proof.png": picture}, written=WRITTEN)
    answer = work.answers["why_free"]
    assert (answer.image, answer.text.endswith("It shifts."), work.notes) == (picture, True, ())


def test_blank_answers_are_absent(take, notebook):
    cells = notebook(
        FIT, markdown("**Answer (why_free):**\n"), markdown("### curve"), "# figure: curve"
    )
    assert take({"ridge.ipynb": cells}, written=WRITTEN).answers == {}
    assert take(FIT + 'why_free = """\n"""', written=WRITTEN).answers == {}


def test_answers_in_a_notebook_beside_the_graded_script_count(take, notebook):
    cells = notebook(markdown("**Answer (why_free):** It shifts."), drawn("# figure: curve", PNG))
    work = take({"ridge.py": FIT, "ridge.ipynb": cells}, written=WRITTEN)
    assert (work.main, set(work.answers)) == ("ridge.py", {"why_free", "curve"})


def test_an_overlong_answer_is_cut_and_the_student_told(take):
    work = take(f"{FIT}why_free = '{'a' * (MAX_TEXT + 1)}'", written=WRITTEN)
    assert len(work.answers["why_free"].text) == MAX_TEXT
    assert "why_free" in work.notes[0].text


def test_a_figure_comes_from_its_own_cell(take, notebook):
    cells = notebook(FIT, drawn("# figure: curve\nplot()", PNG), drawn("# figure: curve2", JPEG))
    assert take({"ridge.ipynb": cells}, written=WRITTEN).answers["curve"].image == PNG


@pytest.mark.parametrize(("name", "image"), [("curve.png", PNG), ("plots/Curve.JPG", JPEG)])
def test_a_figure_comes_from_a_file(take, name, image):
    work = take({"ridge.py": FIT, name: image, "my_curve.png": PNG + b"2"}, written=WRITTEN)
    assert (work.answers["curve"].image, work.answers["curve"].source) == (image, name)


def test_a_file_that_is_no_picture_is_left_out(take):
    work = take({"ridge.py": FIT, "curve.png": b"<svg onload=''>"}, written=WRITTEN)
    assert work.answers == {}
    assert work.notes[0].source == "curve.png"


def test_a_figure_is_found_in_a_zip_that_was_left_closed(take, zipped):
    work = take({"ridge.py": FIT, "plots.zip": zipped({"out/curve.png": PNG})}, written=WRITTEN)
    answer = work.answers["curve"]
    assert (answer.image, answer.source) == (PNG, "plots.zip/out/curve.png")


@pytest.mark.parametrize(
    ("code", "text"),
    [("# It\n# shifts.", "It\nshifts."), ("print('It shifts.')", "It shifts."), ("x = 'a'", None)],
)
def test_a_blank_answer_may_have_been_typed_in_the_code_cell_below(take, notebook, code, text):
    cells = (FIT, markdown("**Answer (why_free):**"), code)
    answer = take({"ridge.ipynb": notebook(*cells)}, written=WRITTEN).answers.get("why_free")
    assert (answer and answer.text) == text
