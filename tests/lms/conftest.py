import itertools
import zipfile

import pytest

from numgrade.lms.download import read_download
from tests.lms.samples import ASSIGNMENT, TEN


@pytest.fixture
def fresh(tmp_path):
    """Gives a new, empty folder at each call."""
    numbers = itertools.count()

    def make():
        folder = tmp_path / f"place{next(numbers)}"
        folder.mkdir()
        return folder

    return make


@pytest.fixture
def zipped(fresh):
    def make(files):
        path = fresh() / "download.zip"
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return path

    return make


@pytest.fixture
def saved(fresh):
    """Saves a sheet, given as text or bytes, exactly as it is."""

    def save(content):
        path = fresh() / "sheet.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(fresh, write, saved):
    """Reads a path, {name: content} or a list of names, with a roster given as text or bytes."""

    def run(files, roster=None, **options):
        if isinstance(files, list):
            files = dict.fromkeys(files, "x = 1")
        path = write(fresh(), files) if isinstance(files, dict) else files
        return read_download(path, fresh(), roster and saved(roster), assignment="hw1", **options)

    return run


@pytest.fixture
def by_id(read):
    return lambda *arguments: {student.id: student for student in read(*arguments).students}


@pytest.fixture
def batch(grade, write, zipped, saved, tmp_path):
    """Runs `grade batch` on a `Sample`, into `out`."""

    def run(sample, assignment=ASSIGNMENT, roster=True):
        write(tmp_path, {"hw1/assignment.yaml": assignment, "hw1/hw1.py": TEN})
        options = ["--roster", saved(sample.roster or sample.blank())] if roster else []
        return grade("batch", "hw1", zipped(sample.files), "--out", "out", *options, cwd=tmp_path)

    return run


@pytest.fixture
def export(grade, saved, tmp_path):
    """Runs `grade export`; gives the filled sheet and what was printed."""

    def run(sample, *options):
        sheet = saved(sample.blank())
        done = grade("export", "out", "--sheet", sheet, "--out", "new.csv", *options, cwd=tmp_path)
        assert sheet.read_bytes() == sample.blank().encode()
        return (tmp_path / "new.csv").read_bytes().decode("utf-8"), done.stdout

    return run


@pytest.fixture
def rows(gradebook, tmp_path):
    """Reads the gradebook that `batch` wrote."""
    return lambda: gradebook(tmp_path / "out")
