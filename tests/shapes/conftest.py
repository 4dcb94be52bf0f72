"""The notebook and the package of `grade new`, built, and filled in by three students each."""

import json
import shutil
from types import SimpleNamespace

import pytest

from tests.batch.test_cluster import cluster  # noqa: F401
from tests.review.conftest import browser, page  # noqa: F401

BLANK = "# YOUR CODE HERE\n    raise NotImplementedError"
RIGHT = {
    "notebook": {
        "log_excess = ...": "log_excess = [np.log(t - ROOM) for t in celsius]",
        "# YOUR CODE HERE\n...": "rate = -np.cov(minutes, log_excess)[0, 1] / minutes.var(ddof=1)",
        BLANK: "return (np.log(start - ROOM) - np.log(target - ROOM)) / k",
        "hotter = ...": "hotter = 'b'\nlog_excess = 'used again'",
        "**Answer (noisy_readings):**": "**Answer (noisy_readings):** My own words.",
    },
    "package": {
        BLANK: "return 0.5 * (f(x + h) - f(x - h)) / h",
        "slope = ...": "slope = central_difference(self.f, x, h=self.h)",
        "return ...": "return x - self.f(x) / slope",
        'flat_start = """': 'flat_start = """My own words.',
    },
}
SLIP = {
    "notebook": {"log_excess = ...": "log_excess = np.log10(celsius - ROOM)"},
    "package": {BLANK: "return (f(x + h) - f(x - h)) / h"},
}
SCORES = {
    "notebook": {"right": 9, "slip": 7, "blank": 0},
    "package": {"right": 10, "slip": 6, "blank": 0},
}
HINTS = {"notebook": "take the natural logarithm", "package": "How far apart are"}


def fill_in(folder, edits):
    for path in (*folder.glob("*.ipynb"), *folder.glob("roots/*.py"), *folder.glob("answers.py")):
        if path.suffix == ".py":
            path.write_text(edited(path.read_text(), edits))
        else:
            notebook = json.loads(path.read_bytes())
            for cell in notebook["cells"]:
                cell["source"] = edited("".join(cell["source"]), edits)
            path.write_text(json.dumps(notebook))


def edited(text, edits):
    for old, new in edits.items():
        text = text.replace(old, new)
    return text


@pytest.fixture(scope="session", params=["notebook", "package"])
def course(request, tmp_path_factory, grade):
    """`class` holds what `grade pack` made of each student's folder, and `out` its grades."""
    shape, home = request.param, tmp_path_factory.mktemp(request.param)
    grade("new", "hw", "--shape", shape, cwd=home)
    grade("build", "hw", "--out", "dist", "--gradescope", cwd=home)
    (home / "class").mkdir()
    for student, edits in (
        ("right", RIGHT[shape]),
        ("slip", RIGHT[shape] | SLIP[shape]),
        ("blank", {}),
    ):
        shutil.unpack_archive(home / "dist/hw.zip", home / student)
        fill_in(home / student / "hw", edits)
        packed = grade("pack", cwd=home / student / "hw").stdout.split("Hand in ")[-1].strip()
        shutil.copy(packed, home / "class" / f"{student}.zip")
    grade("batch", "hw", "class", "--out", "out", cwd=home)
    return SimpleNamespace(shape=shape, home=home, scores=SCORES[shape], hint=HINTS[shape])
