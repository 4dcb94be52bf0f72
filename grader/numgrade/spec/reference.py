"""Reads the reference: which files it is made of, and which of them students get."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from numgrade.analysis.imports import Unit, named_by
from numgrade.analysis.library import LIBRARIES, Library, strictly_read
from numgrade.errors import InputError
from numgrade.filenames import folder, is_code, is_notebook
from numgrade.folders import files_under
from numgrade.libraries import installed
from numgrade.records.suite import Reference
from numgrade.spec.schema import AssignmentSpec
from numgrade.starter.marked import Stripped, check_syntax, stripped


@dataclass(frozen=True)
class Solution:
    """The reference's files, sorted by what becomes of them."""

    reference: Reference
    entries: tuple[str, ...] = ()
    """For work of several files, the notebooks and the script that questions may be asked in."""
    blanked: dict[str, Stripped] = field(default_factory=dict)
    """The files that students edit, without their marked parts. Empty if nothing is marked."""
    given: dict[str, bytes] = field(default_factory=dict)
    """The files that students get and do not edit."""

    @property
    def several(self) -> bool:
        return bool(self.reference.files) and not self.reference.main


class _Folder(Mapping[str, bytes]):
    """Reads only the files that are asked for, and lists none: it may be a whole repository."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def __getitem__(self, name: str) -> bytes:
        if not (self._root / name).is_file():
            raise KeyError(name)
        return (self._root / name).read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


def read_reference(path: Path, spec: AssignmentSpec, private: Collection[Path]) -> Solution:
    """`private` are the files that students never get."""
    # Relative imports only work if the reference is loaded as a member of its package.
    package = path if path.is_dir() else path.parent
    base = package.parent if (package / "__init__.py").is_file() else package
    main = "" if path.is_dir() else path.relative_to(base).as_posix()
    files = _imported(base, main) if main else _in_folder(path, base)
    markers = (spec.markers.begin, spec.markers.end) if spec.markers else ()
    shown = {
        name: stripped(name, content, spec.written, markers)
        for name, content in files.items()
        if not any((base / name).is_relative_to(hidden) for hidden in private)
    }
    entries = tuple(name for name in files if is_notebook(name))
    if not any(part.removed for name, part in shown.items() if is_code(name)):
        if markers:
            raise InputError(f'no comment in it says "{markers[0]}", as "markers" expects.')
        data = {name: part.content for name, part in shown.items() if not is_code(name)}
        code = {name: content for name, content in files.items() if name not in data}
        return Solution(Reference(main, code), () if main else entries, {}, data)

    blanked = {n: s for n, s in shown.items() if is_code(n) and (s.removed or s.holds_written)}
    for name, part in blanked.items():
        check_syntax(name, files[name], part.content)
    given = {name: part.content for name, part in shown.items() if name not in blanked}
    if main:  # what only the marked parts import is part of the solution
        starter = {name: part.content for name, part in shown.items()}
        used = _closure(Library(starter), main) if main in starter else ()
        given = {name: content for name, content in given.items() if name in used}
        if list(blanked) == [main] and not folder(main):
            return Solution(Reference(main, files), (), blanked, given)
        entries = () if folder(main) else (main,)
    own = {name: content for name, content in files.items() if name not in given or name in entries}
    return Solution(Reference("", own), entries, blanked, given)


def _imported(base: Path, main: str) -> dict[str, bytes]:
    """A file with the modules that it reaches."""
    library = Library(_Folder(base))
    return {name: library.files[name] for name in sorted(_closure(library, main))}


def _closure(library: Library, main: str) -> set[str]:
    paths = {unit.source.path for unit in strictly_read(library, main)}
    package = f"{folder(main)}__init__.py"
    return paths | ({package} if folder(main) and package in library.files else set())


def _in_folder(path: Path, base: Path) -> dict[str, bytes]:
    prefix = "" if path == base else f"{path.name}/"
    files = {prefix + name: content for name, content in files_under(path).items()}
    if not any(map(is_code, files)):
        raise InputError(f"{path.name} holds no .py file and no notebook.")
    return files


def units_of(files: Mapping[str, bytes], roots: Collection[str] = ()) -> list[Unit]:
    """The scripts that Python could import, by those names. One that cannot be read is left out."""
    library = Library(files)
    units = []
    for path in (path for path in files if path.endswith(".py")):
        root = max((root for root in roots if path.startswith(root)), key=len, default="")
        name = path.removeprefix(root)[:-3].removesuffix("/__init__").replace("/", ".")
        if all(map(str.isidentifier, name.split("."))) and (source := library.parsed(path)):
            units.append(Unit(name, source))
    return units


def roots_of(files: Mapping[str, bytes], library: Library) -> tuple[str, ...]:
    """The folders, such as src/, whose modules the code imports as if they lay at the top."""
    sources = filter(None, map(library.parsed, filter(is_code, files)))
    statements = (s.node for source in sources for s in source.statements)
    absolute = named_by(node for node in statements if not getattr(node, "level", 0))
    names = {name.partition(".")[0] for name in absolute} - LIBRARIES
    homes = defaultdict(set)
    for module in (path[:-3].removesuffix("/__init__") for path in files if path.endswith(".py")):
        if f"{folder(module)}__init__.py" not in files:
            homes[module.rpartition("/")[2]].add(folder(module))
    sole = (min(homes[name]) for name in names if len(homes[name]) == 1 and not installed(name))
    return tuple(sorted(set(filter(None, sole))))
