"""The files beside a notebook that its assignment needs, and the packages."""

import ast
import os
import posixpath
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from numgrade.engine.requirements import absent_modules, with_indirect
from numgrade.errors import InputError
from numgrade.importing.master import Master
from numgrade.importing.scopes import imports_in, parsed
from numgrade.libraries import installed
from numgrade.starter.markers import ANY_MARKER, unmark_code, unmark_prose

MAX_FILES, MAX_BYTES = 20_000, 800 * 10**6
_RESERVED = re.compile(
    r"assignment\.yaml|handout\.md|\w+_tests\.py|accepted/.*|conftest\.py|pytest\.ini"
    r"|gradebook\.db|nbgrader_config\.py|autotests\.yml"
)
"""Names that mean something else in an assignment's folder, and the other tools' own files."""
_EXPORTS = (".py", ".md", ".rmd", ".qmd", ".html", ".tex", ".pdf")
_OUTPUTS = ("dist", "autograded", "submitted", "feedback", "release", "__pycache__", "node_modules")
_ALWAYS_THERE = {"numpy", "scipy", "numgrade", "pytest", "otter", *sys.stdlib_module_names}
_QUOTED = re.compile(r"""(?<=["'(])[\w./\\ -]+(?=["'){*])""")
_IMPORT_LINE = re.compile(r"(?m)^[ \t]*(?:from|import|%run) .*")
_SAVES = re.compile(r"""save|\.to_\w+\(|write|["'][wa]b?\+?["']""")


@dataclass
class Files:
    """The contents of the assignment's other files, by path."""

    provided: dict[str, bytes] = field(default_factory=dict)
    private: dict[str, bytes] = field(default_factory=dict)
    saved: list[str] = field(default_factory=list)
    """Paths that the solution's own statements save to."""

    @property
    def modules(self) -> set[str]:
        scripts = (path for path in (*self.provided, *self.private) if path.endswith(".py"))
        return {path.partition("/")[0].removesuffix(".py") for path in scripts}


def gather(master: Master, folder: Path) -> Files:
    """The files that the settings list or the notebook names.

    Students get only those that they had before or that their answers need.
    """
    listed, kept_back, theirs = (
        set(_listed(names, folder, master))
        for names in (master.files, master.private, master.students_files)
    )
    beside = _Beside(folder, {*listed, *kept_back, *_under(folder, folder, depth=3)})
    solution = "\n".join(cell.text for cell in master.code)
    handout = "\n".join(
        (unmark_code if cell.kind == "code" else unmark_prose)(cell.text, "").text
        for cell in master.cells
    )
    public_tests = "\n".join(test.code for test in master.tests if not test.hidden)
    used, given = beside.named_by(solution), beside.named_by(handout)
    # Data that the solution reads is data that students' answers read, but a module may be secret.
    needed = beside.data_named_by(solution) | (used & given)
    public = (listed | needed | ((given | beside.named_by(public_tests)) - kept_back)) - theirs
    for path in sorted(public & kept_back):
        master.remarks.append(f"{path}: students now get it, as the notebook's own code reads it.")
    tested = beside.named_by("\n".join(test.code for test in master.tests))
    wanted = sorted(public | kept_back | theirs | used | tested)
    if sum((folder / path).stat().st_size for path in wanted) > MAX_BYTES:
        limit = f"{MAX_BYTES // 10**6} MB"
        raise InputError(f"The files in {folder} that the notebook uses are over {limit}.")

    files = Files(saved=sorted(set(_saved(master))))
    for path in (path for path in wanted if not path.endswith(".ipynb")):
        content = (folder / path).read_bytes()
        if why := _unfit(path, content, beside.paths, path in public, path in used | tested):
            master.remarks.append(f"{path}: left out, as {why}.")
        else:
            (files.provided if path in public else files.private)[path] = content
    return files


@dataclass(frozen=True)
class _Beside:
    """The files in and below the notebook's folder."""

    folder: Path
    paths: set[str]

    def named_by(self, text: str) -> set[str]:
        """The modules that the text imports, in turn too, and the data that any of it names."""
        modules: set[str] = set()
        texts = [text]
        for source in texts:
            words = set(re.findall(r"\w+", " ".join(_IMPORT_LINE.findall(source))))
            for path in self.paths - modules:
                if path.endswith(".py") and path.partition("/")[0].removesuffix(".py") in words:
                    modules.add(path)
                    texts.append((self.folder / path).read_text("utf-8", "replace"))
        return modules | self.data_named_by("\n".join(texts))

    def data_named_by(self, text: str) -> set[str]:
        """The files whose path is in the text, or which it may build the path of from a folder."""
        quoted = {posixpath.normpath(part.replace("\\", "/")) for part in _QUOTED.findall(text)}

        def is_named(path: str) -> bool:
            top, name = path.partition("/")[0], path.rpartition("/")[2]
            if path in quoted or (top in quoted and (f"{top}/" in text or name in quoted)):
                return True
            spelt = "." in name and name in text
            return spelt and bool(re.search(rf"(?<![\w.-]){re.escape(path)}(?!\w)", text))

        return {path for path in self.paths if not path.endswith(".py") and is_named(path)}


def _unfit(path: str, content: bytes, beside: set[str], public: bool, used: bool) -> str:
    """Why a file has to be left out, or nothing."""
    if _RESERVED.fullmatch(path):
        return "that name has another use here"
    notebooks = (Path(other).stem for other in beside if other.endswith(".ipynb"))
    if path.lower().endswith(_EXPORTS) and not used and Path(path).stem in notebooks:
        return "it may be a copy of a notebook, with the solutions"
    if (
        public
        and path.endswith((".py", ".md"))
        and ANY_MARKER.search(content.decode(errors="replace"))
    ):
        return "it has solution markers"
    if public and not used and path.endswith(".py"):
        imports = with_indirect([path.removesuffix(".py").replace("/", ".")], {path: content})
        if absent := absent_modules(imports, beside):
            return f"it needs {absent[0]}, which is not installed"
    return ""


def _listed(names: list[str], folder: Path, master: Master) -> Iterator[str]:
    """The files behind the paths that a setting lists."""
    for name in names:
        path = Path(os.path.normpath(folder.absolute() / name))
        if not path.is_relative_to(folder.absolute()):
            master.remarks.append(f"{name}: left out, as it lies outside the notebook's folder.")
        elif not path.exists():
            master.remarks.append(f"{name}: the settings list it, but there is no such file.")
        elif path.is_dir():
            yield from _under(path, folder.absolute(), depth=50)
        else:
            yield path.relative_to(folder.absolute()).as_posix()


def _under(top: Path, folder: Path, depth: int) -> Iterator[str]:
    """The files below `top`, nearest first, as paths from `folder`.

    It stops at `MAX_FILES`, since the notebook may lie in a home folder.
    """
    pending, count = [(top, 0)], 0
    for current, level in pending:
        for path in sorted(current.iterdir()) if os.access(current, os.R_OK) else ():
            if (count := count + 1) > MAX_FILES:
                return
            if path.name.startswith(".") or path.name in _OUTPUTS:
                continue
            if path.is_file():
                yield path.relative_to(folder).as_posix()
            elif path.is_dir() and level < depth and not (level and path.is_symlink()):
                pending.append((path, level + 1))


def _saved(master: Master) -> Iterator[str]:
    """The paths that the solution's code writes to."""
    for node in (node for cell in master.code if cell.is_solution for node in parsed(cell.text)):
        for call in (part for part in ast.walk(node) if isinstance(part, ast.Call)):
            match call.args:
                case [ast.Constant(str(path)), *_] if _SAVES.search(ast.unparse(call)):
                    yield from [path] if re.fullmatch(r"(?:\w[\w -]*/)*[\w -]+\.\w+", path) else []


def packages(master: Master, files: Files) -> list[str]:
    """The installed packages that the notebook and its tests import, as pip names them."""
    code = [*(cell.text for cell in master.code), *(test.code for test in master.tests)]
    dotted = [
        n.names[0].name if isinstance(n, ast.Import) else n.module or "" for n in imports_in(code)
    ]
    modules = {
        name.partition(".")[0] for name in with_indirect(dotted, files.provided | files.private)
    }
    return sorted(
        set(_projects(m for m in modules - _ALWAYS_THERE - files.modules if m and installed(m)))
    )


def _projects(modules: Iterable[str]) -> Iterator[str]:
    from importlib import metadata

    by_module = None
    for module in modules:
        if any(metadata.distributions(name=module)):
            yield module
        else:  # this reads every package's list of files
            by_module = by_module or metadata.packages_distributions()
            yield from by_module.get(module, [])[:1]
