"""The zip that students are given."""

from pathlib import PurePosixPath

from numgrade.errors import InputError
from numgrade.records.suite import SUITE_FILE, Suite
from numgrade.release.handout import HANDOUT, make_handout
from numgrade.release.wheel import Wheel
from numgrade.spec.assignment import Assignment
from numgrade.starter.stubs import starter_source
from numgrade.templating import render
from numgrade.zips import zipped

_RUNNER = "test_public.py"


def student_zip(assignment: Assignment, suite: Suite, wheel: Wheel, notebook: bool) -> bytes:
    """Unpacks to one folder, named as the assignment is."""
    public = suite.public()
    handout = make_handout(assignment, suite, wheel.filename)
    ipynb = str(PurePosixPath(suite.filename).with_suffix(".ipynb")) if notebook else None
    made = {
        suite.filename: starter_source(suite).encode(),
        HANDOUT: handout.markdown(ipynb).encode(),
        "handout.html": handout.html(ipynb).encode(),
        SUITE_FILE: public.dump(),
        wheel.filename: wheel.content,
        "install_checker.py": render("release/install_checker.py.jinja", handout=handout).encode(),
        **_pytest_files(public),
    }
    if ipynb:
        from numgrade.release.notebook import notebook_bytes

        made[ipynb] = notebook_bytes(handout)
    given = handout.images | public.files
    # Some students' disks ignore letter case.
    if clashes := sorted({name.lower() for name in made} & {name.lower() for name in given}):
        raise InputError(
            f"{assignment.folder}: the student zip needs the name {clashes[0]} for a file of its "
            "own. Rename the provided file."
        )
    return zipped({f"{suite.name}/{name}": data for name, data in (given | made).items()})


def _pytest_files(public: Suite) -> dict[str, bytes]:
    """The instructor's tests are there to be read: they run from the suite's own copies."""
    tests = {(f"tests/{n}" if n == _RUNNER else n): text for n, text in public.tests.items()}
    files = {_RUNNER: render("release/test_public.py.jinja", suite=public).encode()}
    if tests:
        files["conftest.py"] = render("release/conftest.py.jinja", tests=sorted(tests)).encode()
    return tests | files
