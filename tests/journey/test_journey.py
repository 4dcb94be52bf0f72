"""One test, so that parallel runs install once. Each step is one person's part."""

import json
import re
import shutil
import urllib.parse
import urllib.request
from html import unescape
from pathlib import Path

HERE = Path(__file__).parent
MODEL = (HERE / "signals" / "signals.py").read_text(encoding="utf-8")
CONJUGATED = MODEL.replace("-2j", "2j")
SHEET = """\
Student,ID,SIS User ID,SIS Login ID,Section,Signals (7001)
    Points Possible,,,,,14.00
""" + "".join(f'"Sample, {n}",10{n},0{n},s{n},A,\n' for n in range(1, 6))
PENALISED_INTERCEPT = """
def fit_ridge(X, y, lam):
    A = np.c_[np.ones(len(X)), X]
    return np.linalg.solve(A.T @ A + lam * np.eye(A.shape[1]), A.T @ y)
"""


def test_an_installed_wheel_takes_a_course_from_its_author_to_the_grade_sheet(
    installed, root, write, gradebook, tmp_path
):
    handed_out = instructor_builds(installed, tmp_path)
    download = {
        "sample_101_1_signals-submission.zip": student_writes_a_file(installed, handed_out),
        "sample_LATE_102_2_signals-submission.zip": student_writes_a_notebook(
            installed, handed_out
        ),
        "sample_103_3_hw (2).py": MODEL.replace("dft(x))", "np.fft.fft(x))") + "input()\n",
        "sample_104_4_work.zip": b"not a zip",
    }
    shutil.make_archive(tmp_path / "download", "zip", write(tmp_path / "lms", download))
    ta_grades(installed, write(tmp_path, {"sheet.csv": SHEET}), gradebook)
    ridge_tells_right_from_wrong(installed, root, tmp_path / "course", write, gradebook)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def instructor_builds(installed, home):
    spec = shutil.copytree(HERE / "signals", home / "signals") / "assignment.yaml"
    edit(spec, "builds_on", "build_on")
    assert 'did you mean "builds_on"?' in installed.run("grade verify signals", home, code=2)
    edit(spec, "build_on", "builds_on")
    assert "signals is verified" in installed.run("grade verify signals", home)
    installed.run("grade build signals --out dist --notebook", home)
    return home / "dist" / "signals.zip"


def unpacked(installed, handed_out, name):
    """The student's folder, and a way to run commands there with the zip's own checker."""
    home = handed_out.parent / name
    shutil.unpack_archive(handed_out, home)
    folder = home / "signals"
    [wheel] = folder.glob("*.whl")
    shutil.unpack_archive(wheel, home / "checker", "zip")
    path = str(home / "checker")
    return folder, lambda command, code=0: installed.run(command, folder, code, PYTHONPATH=path)


def student_writes_a_file(installed, handed_out):
    folder, run = unpacked(installed, handed_out, "file")
    assert run("grade local", code=1).count("TODO") == 4

    (folder / "signals.py").write_text(CONJUGATED, encoding="utf-8")
    assert "Hint: The exponent is" in run("grade local --html", code=1)
    page = (folder / "feedback.html").read_text(encoding="utf-8")
    assert "<strong>negative</strong>" in page and "<svg" in page
    assert "1 failed, 5 passed" in run("pytest", code=1)

    (folder / "signals.py").write_text(f'{MODEL}aliasing = "It folds."\n', encoding="utf-8")
    assert "Packed signals.py.\n" in run("grade pack")
    return (folder / "signals-submission.zip").read_bytes()


def student_writes_a_notebook(installed, handed_out):
    folder, run = unpacked(installed, handed_out, "notebook")
    notebook = json.loads((folder / "signals.ipynb").read_bytes())
    answers = {part.partition("\n")[0]: part for part in CONJUGATED.split("\n\n\n")}
    answers["**Answer (aliasing):**"] = "**Answer (aliasing):** It is too fast."
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        cell["source"] = answers.get(source.partition("\n")[0].strip(), source)
    (folder / "signals.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    assert "Packed signals.ipynb.\n" in run("grade pack")
    return (folder / "signals-submission.zip").read_bytes()


def ta_grades(installed, home, gradebook):
    def standings():
        return [row["score"] or row["status"] for row in gradebook(home / "graded").values()]

    batch = "grade batch signals download.zip --roster sheet.csv --out graded"
    summary = installed.run(batch, home)
    assert "from Canvas" in summary and "1 student marked late" in summary
    assert standings() == ["12", "9", "9", "unreadable", "missing"]

    with installed.start("grade review graded", home) as server:
        try:
            mark(server.stdout.readline().split()[-1], [("0", "1"), ("0",)])
        finally:
            server.terminate()

    # Conjugating changes nothing in a signal of one sample.
    edit(home / "signals" / "assignment.yaml", "odd length: {n: 7}", "one sample: {n: 1}")
    assert "102: 9 -> 10.5" in installed.run(batch, home)
    assert standings() == ["14", "11.5", "9", "unreadable", "missing"]

    installed.run("grade export graded --sheet sheet.csv --out upload.csv", home)
    expected = SHEET.replace("s1,A,", "s1,A,14").replace("s2,A,", "s2,A,11.5")
    assert (home / "upload.csv").read_text(encoding="utf-8") == expected


def mark(address, ticks):
    """Fills in the marking page for each unmarked answer in turn, as a browser would."""
    browser = urllib.request.build_opener(
        urllib.request.HTTPCookieProcessor(), urllib.request.ProxyHandler({})
    )
    browser.open(address).close()
    origin = address.partition("/?")[0]
    for items in ticks:
        with browser.open(f"{origin}/question?question=aliasing") as response:
            page = response.read().decode()
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page)
        form = {name: unescape(value) for name, value in hidden} | {"item": items, "comment": ""}
        body = urllib.parse.urlencode(form, doseq=True).encode()
        browser.open(urllib.request.Request(f"{origin}/mark", body, {"Origin": origin})).close()


def ridge_tells_right_from_wrong(installed, root, home, write, gradebook):
    for part in ("assignments/ridge", "reference"):
        shutil.copytree(root / part, home / part)
    installed.run("grade build assignments/ridge --out dist", home)
    shutil.unpack_archive(home / "dist" / "ridge.zip", home)
    right = (HERE / "ridge_centred.py").read_text(encoding="utf-8")
    work = {
        "starter/ridge.py": (home / "ridge" / "ridge.py").read_bytes(),
        "right/ridge.py": right,
        "penalised/ridge.py": right + PENALISED_INTERCEPT,
    }
    write(home / "class", work)
    installed.run("grade batch assignments/ridge class --out graded", home)

    rows = gradebook(home / "graded")
    assert rows["starter"]["score"] == "0"
    full, penalised = rows["right"], rows["penalised"]
    assert float(full["score"]) == float(full["max_score"]) - float(full["unmarked"]) > 0
    assert {key for key in full if full[key] != penalised[key]} == {"student", "score", "fit_ridge"}
