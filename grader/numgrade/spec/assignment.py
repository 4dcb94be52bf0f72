"""An assignment's folder, read and checked."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from numgrade.folders import files_under
from numgrade.records.grade import Policy
from numgrade.spec.outline import Outline
from numgrade.spec.packages import importable
from numgrade.spec.plan import CasePlan
from numgrade.spec.problems import Problems
from numgrade.spec.schema import AssignmentSpec

SPEC_FILE = "assignment.yaml"


@dataclass(frozen=True)
class Assignment:
    folder: Path
    spec: AssignmentSpec
    outline: Outline
    cases: tuple[CasePlan, ...]
    files: dict[str, bytes]
    """`data/`, `provided` and the reference's files that students do not edit."""
    private: dict[str, bytes]
    tests: dict[str, bytes]
    mistakes: dict[str, bytes]
    policy: Policy | None
    problems: Problems
    """Knows the line of each value, for faults that only running finds."""

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def modules(self) -> frozenset[str]:
        """The provided and private modules, which expressions can name."""
        paths = map(PurePosixPath, (*self.files, *self.private))
        return frozenset(p.stem for p in paths if p.suffix == ".py" and len(p.parts) == 1)

    @property
    def packages(self) -> frozenset[str]:
        """The libraries that expressions can name."""
        own = self.modules | self.outline.packages | self.outline.signatures.keys()
        return importable(tuple(self.spec.requirements)) - own

    def accepted(self) -> dict[str, dict[str, bytes]]:
        """Each accepted solution, a file or a folder, as the files that a student would hand in."""
        return {
            f"accepted/{path.name}": files_under(path)
            if path.is_dir()
            else {path.name: path.read_bytes()}
            for path in sorted((self.folder / "accepted").glob("[!._]*"))
            if path.is_dir() or path.suffix in (".py", ".ipynb")
        }
