import pytest

from tests.samples import FILES, RIGHT, with_centre


@pytest.fixture
def course(write, tmp_path):
    """A folder with the assignment in `a` and three students in `class`."""
    write(tmp_path / "a", FILES)
    students = {
        "right.py": RIGHT,
        "median.py": with_centre("return x - np.median(x)"),
        "empty.ipynb": "",
    }
    write(tmp_path / "class", students)
    return tmp_path


@pytest.fixture
def batch(grade, course):
    return lambda *options, out="out", code=0: grade(
        "batch", "a", "class", "--out", out, *options, cwd=course, code=code
    )


@pytest.fixture
def slow_class(course, write):
    """Adds students who each take long enough for a run to be caught midway."""
    pause = "import time\npaused = time.sleep(0.1)\n"
    write(
        course / "class",
        {
            f"s{n:02}.py": pause + with_centre(f"return paused or x - x.mean() * (len(x) > {n})")
            for n in range(24)
        },
    )
