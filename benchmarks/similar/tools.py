"""Each tool's ranking of a class, with its default settings and its report.

copydetect, compare50 and node must be on the PATH, and Dolos's library on the NODE_PATH.
"""

import csv
import json
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

Pairs = list[tuple[str, str]]

_CALLS = {
    "search": "search(6, [1, 5, 10])",
    "unique_day": "unique_day('1', (('May', '1'), ('June', '2')))",
    "unique_month": "unique_month('May', (('May', '1'), ('May', '2')))",
    "contains_unique_day": "contains_unique_day('May', (('May', '1'), ('June', '2')))",
    "remove_extras": "remove_extras([1, 5, 1, 3])",
    "sort_age": "sort_age([('M', 18), ('F', 35)])",
    "top_k": "top_k([4, 9, 7], 2)",
}
# Dolos's command is a thin layer over this library, and writes a report too.
_DOLOS = """
const {Dolos} = await import(process.env.NODE_PATH + "/@dodona/dolos-lib/dist/index.js");
const report = await new Dolos({language: "python"}).analyzePaths(process.argv.slice(1));
const pairs = report.allPairs().sort((a, b) => b.similarity - a.similarity).slice(0, 1000);
console.log(JSON.stringify(pairs.map(pair => [pair.leftFile.path, pair.rightFile.path])));
"""


def prepare(folder: Path, data: Path, files: dict[str, str]) -> None:
    """Writes the class and grades it, which is not timed."""
    (folder / "class").mkdir()
    for name, source in files.items():
        (folder / "class" / f"{name}.py").write_text(source, encoding="utf-8")
    (folder / "exercises").mkdir()
    models = sorted(data.glob("question_*/code/reference/reference.py"))
    (folder / "exercises/work.py").write_text("\n\n".join(m.read_text("utf-8") for m in models))
    questions = {n: {"points": 1, "public": {"one": {"call": c}}} for n, c in _CALLS.items()}
    spec = {"title": "Five exercises", "reference": "work.py", "seed": 1, "questions": questions}
    (folder / "exercises/assignment.yaml").write_text(json.dumps(spec, indent=1))
    _run(folder, sys.executable, "-m", "numgrade", "batch", "exercises", "class", "--out", "out")


def _run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stdout + done.stderr)
    return done.stdout


def _files(folder: Path) -> list[str]:
    return sorted(f"class/{path.name}" for path in (folder / "class").iterdir())


def _students(pattern: str, text: str) -> Pairs:
    """The students that `text` names, two by two."""
    names = re.findall(pattern, text)
    return list(zip(names[::2], names[1::2], strict=True))


def numgrade(folder: Path) -> Pairs:
    _run(folder, sys.executable, "-m", "numgrade", "similar", "out")
    with open(folder / "out/similar.csv", encoding="utf-8") as file:
        return [(row["student_a"], row["student_b"]) for row in csv.DictReader(file)]


def copydetect(folder: Path) -> Pairs:
    _run(folder, "copydetect", "-t", "class", "-e", "py", "-a", "-O", "copydetect.html")
    return _students(r"file: <i>class/(s\d+)", (folder / "copydetect.html").read_text("utf-8"))


def compare50(folder: Path) -> Pairs:
    _run(folder, "compare50", *_files(folder), "-o", "compare50")
    pages = (folder / f"compare50/match_{rank}.html" for rank in range(1, 51))
    named = (dict.fromkeys(re.findall(r">(s\d+)\.py", p.read_text("utf-8"))) for p in pages)
    return [(first, second) for first, second in named]


def dolos(folder: Path) -> Pairs:
    ranked = _run(folder, "node", "--input-type=module", "-e", _DOLOS, *_files(folder))
    return _students(r"class/(s\d+)", ranked)


TOOLS: dict[str, Callable[[Path], Pairs]] = {
    tool.__name__: tool for tool in (numgrade, copydetect, compare50, dolos)
}
