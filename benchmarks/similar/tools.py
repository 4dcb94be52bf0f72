"""Each tool's ranking of a class, with its default settings and its report.

copydetect, compare50 and node must be on the PATH, and Dolos's library on the NODE_PATH.
"""

import csv
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks import usage
from benchmarks.usage import Usage, measured

Pairs = list[tuple[str, str]]

_LIMITS = {"limits": {"time": 0.2}}
# Dolos's command is a thin layer over this library, and writes a report too.
_DOLOS = """
const {Dolos} = await import(process.env.NODE_PATH + "/@dodona/dolos-lib/dist/index.js");
const report = await new Dolos({language: "python"}).analyzePaths(process.argv.slice(1));
const pairs = report.allPairs().sort((a, b) => b.similarity - a.similarity).slice(0, 1000);
console.log(JSON.stringify(pairs.map(pair => [pair.leftFile.path, pair.rightFile.path])));
"""


def prepare(folder: Path, data: Path, files: dict[str, str]) -> None:
    """Writes the class and grades it by the data set's own tests, which is not timed."""
    (folder / "class").mkdir()
    for name, source in files.items():
        suffix = ".ipynb" if source.startswith("{") else ".py"
        (folder / "class" / f"{name}{suffix}").write_text(source, encoding="utf-8")
    (folder / "exercises").mkdir()
    models = sorted(data.glob("question_*/code/reference/reference.py"))
    (folder / "exercises/work.py").write_text("\n\n".join(m.read_text("utf-8") for m in models))
    name, _, birthdays = (data / "question_2/code/global.py").read_text("utf-8").partition("=")
    questions: dict[str, Any] = {}
    for path in sorted(data.glob("question_*/ans/input_*.txt")):
        call = " ".join(path.read_text("utf-8").replace(name.strip(), birthdays).split())
        question = questions.setdefault(call.partition("(")[0], {"points": 1, "public": {}})
        question["public"][path.stem] = {"call": call}
    spec = {"title": "Five exercises", "reference": "work.py", "questions": questions}
    (folder / "exercises/assignment.yaml").write_text(json.dumps(spec | _LIMITS, indent=1))
    usage.numgrade(folder, "batch", "exercises", "class", "--out", "out")


def _files(folder: Path) -> list[str]:
    return sorted(f"class/{path.name}" for path in (folder / "class").iterdir())


def _students(pattern: str, text: str) -> Pairs:
    """The students that `text` names, two by two."""
    names = re.findall(pattern, text)
    return list(zip(names[::2], names[1::2], strict=True))


def numgrade(folder: Path) -> tuple[Pairs, Usage]:
    used = usage.numgrade(folder, "similar", "out")
    with open(folder / "out/similar.csv", encoding="utf-8") as file:
        return [(row["student_a"], row["student_b"]) for row in csv.DictReader(file)], used


def copydetect(folder: Path) -> tuple[Pairs, Usage]:
    used = measured(folder, "copydetect", "-t", "class", "-a", "-O", "copydetect.html")
    page = (folder / "copydetect.html").read_text("utf-8")
    return _students(r"file: <i>class/(s\d+)", page), used


def compare50(folder: Path) -> tuple[Pairs, Usage]:
    used = measured(folder, "compare50", *_files(folder), "-o", "compare50")
    pages = (folder / f"compare50/match_{rank}.html" for rank in range(1, 51))
    named = (dict.fromkeys(re.findall(r">(s\d+)\.\w+", p.read_text("utf-8"))) for p in pages)
    return [(first, second) for first, second in named], used


def dolos(folder: Path) -> tuple[Pairs, Usage]:
    used = measured(folder, "node", "--input-type=module", "-e", _DOLOS, *_files(folder))
    return _students(r"class/(s\d+)", used.output), used


TOOLS: dict[str, Callable[[Path], tuple[Pairs, Usage]]] = {
    tool.__name__: tool for tool in (numgrade, copydetect, compare50, dolos)
}
