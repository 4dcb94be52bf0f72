"""Runs generated notebooks in a real Jupyter kernel, then grades them, and lists the differences.

python -m tests.oracle.trial FIRST_SEED COUNT FOLDER
"""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

from numgrade.student.check import LocalChecker
from tests.oracle.notebooks import HERE, QUESTIONS, REFERENCE, SPEC, generate, notebook

VARIABLES = {f"{name}_value" for name in QUESTIONS}
_BY_COMMAND = 3

# One kernel runs them all, so each starts by undoing what the last one did. Its `grade_check`
# owes nothing to numgrade: it calls the function that the kernel holds.
AFRESH = """
%reset -f
%xmode Minimal
def afresh(folder, everyone):
    import builtins, gc, os, sys, numpy
    gc.freeze()  # or each reset would search every library for garbage
    sys.path[:] = vars(sys).setdefault("first_path", sys.path[:])
    os.chdir(folder)
    for name, module in list(sys.modules.items()):
        if name == "lib" or everyone in str(vars(module).get("__file__")):
            del sys.modules[name]
    sys.path_importer_cache.clear()

    def grade_check(name):
        v = numpy.array([1.0, 1.5, 2.5])
        answer, power = get_ipython().user_ns[name], {constants}[name.removesuffix("_value")]
        if numpy.isclose(answer if "_value" in name else answer(v), numpy.mean(v**2) ** power):
            open(os.path.join(everyone, "passed"), "a").write(name + " ")

    builtins.grade_check = grade_check
afresh({folder!r}, {everyone!r})
del afresh
"""


def grade(*arguments, cwd):
    command = [sys.executable, "-m", "numgrade", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
    return done.stdout


def lay_out(work, folder, here):
    cells = [cell.replace(HERE, str(here)) for cell in work.handed_in()]
    for name, data in {"hw.ipynb": notebook(cells), **work.files}.items():
        path = (folder / "work" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def passed_in_kernel(works, homes):
    """For each work, the questions whose check cells pass."""
    client = NotebookClient(nbformat.v4.new_notebook(), allow_errors=True, timeout=60)
    client.km = AsyncKernelManager(transport="ipc", ip=str(homes.with_name("kernel")))
    with client.setup_kernel(cleanup_kc=True):
        for seed, work in works.items():
            here, record = homes / str(seed) / "work", homes / "passed"
            lay_out(work, here.parent, here)
            record.write_text("")
            afresh = AFRESH.format(folder=str(here), everyone=str(homes), constants=QUESTIONS)
            cells = [cell.replace(HERE, str(here)) for cell in (afresh, *work.cells)]
            client.nb.cells = list(map(nbformat.v4.new_code_cell, cells))
            for index, cell in enumerate(client.nb.cells):
                client.execute_cell(cell, index, store_history=False)
            yield set(record.read_text().split())


def passed_locally(folders):
    """The first few go through the command. The rest share its checker, which saves a start-up."""
    for folder in folders[:_BY_COMMAND]:
        report = json.loads(grade("local", "--json", cwd=folder))
        yield {question["name"] for question in report["questions"] if question["passed"]}
    with LocalChecker(folders[0]) as checker:
        for checker.folder in folders[_BY_COMMAND:]:
            yield {question.name for question in checker.check().questions if question.passed}


def trial(seeds, folder):
    """How many checks passed in the kernel, and a line for each mark that differs from it."""
    works = {seed: generate(seed) for seed in seeds}
    (folder / "hw").mkdir(parents=True)
    (folder / "hw/assignment.yaml").write_text(SPEC)
    (folder / "hw/hw.py").write_text(REFERENCE)
    grade("build", "hw", "--out", "dist", cwd=folder)
    shutil.unpack_archive(folder / "dist/hw.zip", folder / "dist")
    homes = folder / "homes"
    kernel = dict(zip(works, list(passed_in_kernel(works, homes)), strict=True))

    for seed, work in works.items():
        # The batch gets none of the files that running the notebook wrote.
        lay_out(work, folder / "class" / str(seed), homes / str(seed) / "work")
        shutil.copy(folder / "dist/hw/suite.numgrade", homes / str(seed))
    local = dict(zip(works, passed_locally([homes / str(seed) for seed in works]), strict=True))
    homes.rename(folder / "far-away")
    grade("batch", "hw", "class", "--out", "out", "--jobs", 1, cwd=folder)
    with open(folder / "out/gradebook.csv", encoding="utf-8-sig", newline="") as file:
        rows = {int(row["student"]): row for row in csv.DictReader(file)}

    differences = []
    for seed, work in works.items():
        batch = {name for name in (*QUESTIONS, *VARIABLES) if rows[seed][name] == "2"}
        # Of a variable, a student's check sees only the form.
        apart = (local[seed] - VARIABLES) ^ (batch - VARIABLES) or batch - local[seed]
        if kernel[seed] - batch or work.wrong & batch or apart:
            found = {"kernel": kernel[seed], "local": local[seed], "batch": batch}
            differences.append(f"{seed}: passed {found}; {rows[seed]['attention']}")
    return sum(map(len, kernel.values())), differences


if __name__ == "__main__":
    first, count = int(sys.argv[1]), int(sys.argv[2])
    checks, lines = trial(range(first, first + count), Path(sys.argv[3]).resolve())
    print(*lines, f"{checks} checks passed in the kernel; {len(lines)} notebooks differ.", sep="\n")
    sys.exit(bool(lines))
