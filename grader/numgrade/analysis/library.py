"""A folder's code files, each read at most once, and which of them an import means."""

import keyword
import posixpath
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Container, Mapping
from functools import cached_property, partial

from numgrade.analysis import notebooks
from numgrade.analysis.imports import Unit, imported
from numgrade.errors import InputError
from numgrade.filenames import folder, is_code, is_notebook, stem
from numgrade.libraries import installed
from numgrade.parsing.source import Source, parse_source, read_source

MAX_PARSED = 2_000_000
"""Characters of code in all the files that have to be looked into."""
_MAX_RUN_DEPTH = 10
LIBRARIES = sys.stdlib_module_names | {
    "IPython",
    "matplotlib",
    "numgrade",
    "numpy",
    "pandas",
    "pytest",
    "scipy",
    "seaborn",
    "sklearn",
    "statsmodels",
    "torch",
}
COPY_NUMBER = re.compile(r"(?: ?\(\d+\)|-\d+| \d+)$")
"""What browsers and Canvas add to the name of a second file."""


class Library:
    def __init__(self, files: Mapping[str, bytes], provided: Container[str] = ()) -> None:
        """`provided` names the files that the assignment puts in the working folder."""
        self.files = files
        self.provided = provided
        self.failures: dict[str, str] = {}
        """Why, for each file that was asked for and could not be read."""
        self._sources: dict[str, Source] = {}
        self._parsed: set[str] = set()
        self._running: set[str] = set()
        self._room = MAX_PARSED
        for path in filter(is_notebook, files):
            if notebooks.may_write(files[path]) and (source := self.read(path)):
                self.files = {**self.files, **notebooks.take_written_files(source)}

    def read(self, path: str) -> Source | None:
        """The file's text, perhaps not yet parsed."""
        if path not in self._sources and path not in self.failures:
            try:
                self._sources[path] = read_source(path, self.files[path])
            except InputError as error:
                self.failures[path] = str(error)
        return None if path in self.failures else self._sources[path]

    def parsed(self, path: str) -> Source | None:
        source = self.read(path)
        if source is None or path in self._parsed:
            return source
        size = sum(map(len, source.texts.values()))
        try:
            if size > self._room:
                raise InputError(
                    f"{path} is beyond the limit of {MAX_PARSED // 10**6} MB of code in all."
                )
            self._room -= size
            # The parser warns of things such as "\d" in a string, which concerns nobody here.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                parse_source(source)
            if notebooks.may_expand(source) and len(self._running) < _MAX_RUN_DEPTH:
                self._running.add(path)
                notebooks.expand(source, partial(self._run_by, path))
        except InputError as error:
            self.failures[path] = str(error)
            return None
        finally:
            self._running.discard(path)
        self._parsed.add(path)
        return source

    def _run_by(self, path: str, name: str) -> Source | None:
        """The student's file that `%run name` means, unless it is itself running that."""
        meant = notebooks.path_from(path, name)
        if posixpath.relpath(meant, folder(path) or ".") in self.provided:
            return None
        wanted = notebooks.module_of(meant).lower()
        alike = [
            p for p in self.files if is_code(p) and stem(p).lower().partition(".")[0] == wanted
        ]
        exact = [p for p in alike if p in (meant, f"{meant}.py", f"{meant}.ipynb")]
        found = exact[:1] or [p for p in alike if p != path]
        return self.parsed(found[0]) if len(found) == 1 and found[0] not in self._running else None

    def helpers(self, main: Unit, home: str | None = None) -> list[Unit]:
        """The modules here that `main` reaches. Imports start at `home`, by default its folder."""
        home = folder(main.source.path) if home is None else home
        units = [main]
        paths: dict[str, str | None] = {}
        for unit in units:
            for dotted in imported(unit):
                parts = dotted.split(".")[:20]
                for end in range(len(parts)):
                    name = ".".join(parts[: end + 1])
                    if name not in paths:
                        paths[name] = path = self._file_of(name, home)
                        source = self.parsed(path) if path and path != main.source.path else None
                        units += [Unit(name, source)] if source else []
                    if stem(paths[name] or "__init__.py") != "__init__":
                        break  # the rest are its attributes
        return units[1:]

    def _file_of(self, name: str, home: str) -> str | None:
        base = name.replace(".", "/")
        spellings = (f"{base}/__init__.py", f"{base}.py")
        if any(path in self.provided for path in spellings):
            return None
        beside = (home + path for path in spellings if home + path in self.files)
        return next(beside, None) or self._astray(name, home) or self._notebook(name, home)

    def _notebook(self, name: str, home: str) -> str | None:
        path, top = f"{home}{name.replace('.', '/')}.ipynb", name.partition(".")[0]
        return path if path in self.files and not (top in LIBRARIES or installed(top)) else None

    def _astray(self, name: str, home: str) -> str | None:
        """The one script that can be meant, though it was renamed or is in another folder."""
        *packages, last = name.lower().split(".")
        wanted = "".join(f"/{package}" for package in packages)
        matches = [
            path
            for parent, path in self._scripts.get(last, ())
            # The folders around the work may not have been handed in.
            if parent.endswith(wanted) or wanted.endswith(parent)
            # In `from models import Mean`, a class is meant, and not mean.py.
            if not packages or name.rpartition(".")[2] in path
        ]
        top = name.partition(".")[0]
        if not matches or top in LIBRARIES or installed(top):
            return None
        nearness = [folder(posixpath.commonprefix([home, path])).count("/") for path in matches]
        best = max(nearness)
        return matches[nearness.index(best)] if nearness.count(best) == 1 else None

    @cached_property
    def _scripts(self) -> dict[str, list[tuple[str, str]]]:
        """By the last part of its name as a module: each script's folder, and its path."""
        scripts = defaultdict(list)
        for path in self.files:
            if is_code(path) and not is_notebook(path):
                module = f"/{folder(path)}{stem(path)}".lower().removesuffix("/__init__")
                parent, _, last = module.rpartition("/")
                scripts[COPY_NUMBER.sub("", last)].append((parent, path))
        return scripts


def strictly_read(library: Library, main: str) -> list[Unit]:
    """An instructor's file and the modules it reaches. A syntax error is an `InputError`."""
    source = library.parsed(main)
    if source is None:
        raise InputError(library.failures[main])
    name = folder(main).replace("/", ".") + stem(main)
    helpers = library.helpers(Unit(name, source), home="")
    if not folder(main):
        name = module_name(main, {helper.name for helper in helpers})
    units = [Unit(name, source), *helpers]
    for fault in (*library.failures.values(), *(x.note for u in units for x in u.source.losses)):
        raise InputError(str(fault))
    return units


def module_name(filename: str, taken: Container[str]) -> str:
    """An identifier for the main module that hides no library and nothing in `taken`."""
    name = re.sub(r"\W|^(?=\d)|^$", "_", stem(filename), flags=re.ASCII)
    while name in LIBRARIES or name in taken or keyword.iskeyword(name) or name == "__main__":
        name += "_work"
    return name
