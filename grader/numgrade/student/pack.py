"""The zip that a student hands in."""

import tempfile
from pathlib import Path

from numgrade.engine.grader import Grader
from numgrade.engine.versions import PACK_RECORD, pack_record
from numgrade.errors import InputError
from numgrade.filenames import folders_of, is_archive, is_code
from numgrade.intake.files import read_files
from numgrade.intake.work import take_in
from numgrade.records.result import Result
from numgrade.records.submission import Submission
from numgrade.records.suite import Suite
from numgrade.release.markdown import image_paths
from numgrade.sandbox.selftest import students_own
from numgrade.student.check import PACKED
from numgrade.zips import zipped

_PAGES = (".html", ".md")


def work_files(folder: Path, suite: Suite, main: str) -> dict[str, bytes]:
    """`main`, the modules it imports, written answers and the student's own data."""
    entries = {path.name: path for path in folder.iterdir() if not path.name.endswith(PACKED)}
    files, _ = read_files(Submission("", entries))
    work = take_in(files, suite, main)
    if work.status != "graded" or work.main != main:
        raise InputError(f"{main} must be an ordinary file in {folder}. Put it there first.")
    labels = [label for program in work.programs.values() for label in program.sources]
    labels += (*suite.interface.files, *(answer.source for answer in work.answers.values()))
    used = {label.partition(", cell ")[0] for label in labels}
    handout = files.get("handout.md", b"").decode(errors="replace")
    given = {*suite.files, *image_paths(handout)}
    return {
        name: data
        for name, data in files.items()
        if name in used or (name not in given and _is_data(name, data))
    }


def _is_data(name: str, content: bytes) -> bool:
    """An archive that intake opened holds other attempts; one that it kept whole is data."""
    opened = any(map(is_archive, folders_of(name))) or (is_archive(name) and not content)
    return not (opened or is_code(name) or name.endswith(_PAGES))


def checked_zip(suite: Suite, files: dict[str, bytes], result: Result) -> bytes:
    """Raises `InputError` unless the zip, by itself, earns what the folder did."""
    content = zipped(files | {PACK_RECORD: pack_record(suite, result)})
    with tempfile.TemporaryDirectory() as scratch, students_own() as sandbox:
        trial = Path(scratch, "work.zip")
        trial.write_bytes(content)
        again = Grader(suite, sandbox).grade(Submission("", {trial.name: trial}))
    if again.status != "graded":
        raise InputError(f"Nothing was packed. {again.reason}")
    if again.score != result.score or again.answers.keys() != result.answers.keys():
        raise InputError(
            "Nothing was packed: away from this folder, your work gives different results. "
            f"It may use random numbers, or need a file other than {', '.join(files)}."
        )
    return content
