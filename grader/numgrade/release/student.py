"""The zip that students are given."""

from numgrade.errors import InputError
from numgrade.filenames import is_notebook, stem
from numgrade.records.suite import SUITE_FILE, Suite
from numgrade.release.handout import HANDOUT, make_handout
from numgrade.release.notebook import made_notebook, own_notebook
from numgrade.release.wheel import Wheel
from numgrade.spec.assignment import Assignment
from numgrade.templating import render
from numgrade.zips import zipped

_RUNNER = "test_public.py"


def student_zip(assignment: Assignment, suite: Suite, wheel: Wheel, notebook: bool) -> bytes:
    """Unpacks to one folder, named as the assignment is."""
    public = suite.public()
    handout = make_handout(assignment, suite, wheel.filename)
    starter = {
        path: own_notebook(handout, path, content) if is_notebook(path) else content
        for path, content in suite.interface.starter.items()
    }
    ipynb = None
    if (notebook or is_notebook(assignment.spec.reference)) and not any(map(is_notebook, starter)):
        ipynb = f"{suite.name if suite.interface.files else stem(suite.filename)}.ipynb"
        starter[ipynb] = made_notebook(handout)
    made = {
        **starter,
        HANDOUT: handout.markdown(ipynb).encode(),
        "handout.html": handout.html(ipynb).encode(),
        SUITE_FILE: public.dump(),
        wheel.filename: wheel.content,
        "install_checker.py": render("release/install_checker.py.jinja", handout=handout).encode(),
        **_pytest_files(public),
    }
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
