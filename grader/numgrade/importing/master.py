"""An instructor's notebook as plain records, the same for Otter and nbgrader."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from numgrade.importing.scopes import inputs_of, parsed


@dataclass
class Cell:
    kind: str
    text: str
    """In a master's `cells`, with numgrade's markers."""
    number: int = 0
    """Where it stood in the notebook that was read, counted from 1."""
    stored: dict[str, Any] = field(default_factory=dict)
    """The cell as the file has it, with its metadata and outputs."""
    is_solution: bool = False
    locked: bool = False
    """The other tool puts the instructor's copy back before it grades."""
    answers: list[str] = field(default_factory=list)
    """The written questions that are answered in it."""
    raises: str = ""
    """How it fails in the solution, as a cell does that shows students an error."""
    test: str = ""
    """For the empty cell that stands where a test was, the test's public lines."""

    def metadata(self, *keys: str) -> Any:
        """The value under these nested keys of the cell's metadata, or None."""
        found: Any = self.stored
        for key in ("metadata", *keys):
            found = found.get(key) if isinstance(found, dict) else None
        return found


@dataclass(eq=False)
class Test:
    """Code that earns all of its points or none."""

    name: str
    code: str
    number: int
    """Of its cell."""
    points: float
    hidden: bool = False
    message: str = ""
    output: str | None = None
    """What it must show. None if that is not compared, and empty if nothing was recorded."""
    gives_credit: bool = False
    """A number that it ends with is the points that it earns."""
    whole: "Test | None" = None
    """For the public lines of a cell that has hidden ones too, the test of all its lines."""

    @cached_property
    def inputs(self) -> list[str]:
        """The names that it needs to find already set."""
        return inputs_of(parsed(self.code))


@dataclass(eq=False)
class Question:
    name: str
    points: float
    tests: list[Test]
    check: Cell
    """The cell at which it is judged."""
    all_or_nothing: bool = False


@dataclass
class Manual:
    """A question that a person marks."""

    name: str
    points: float
    prompt: str


@dataclass
class Master:
    tool: str
    cells: list[Cell] = field(default_factory=list)
    """Those of the reference: without tests and settings, and with a cell for each check."""
    questions: list[Question] = field(default_factory=list)
    manuals: list[Manual] = field(default_factory=list)
    shared_names: bool = False
    """Whether a test's names are the notebook's own, and stay for the tests below it."""
    files: list[str] = field(default_factory=list)
    private: list[str] = field(default_factory=list)
    students_files: list[str] = field(default_factory=list)
    """With `files` and `private`, the paths that its settings list. Students write these."""
    before_each_cell: str = ""
    remarks: list[str] = field(default_factory=list)
    """What the instructor should know of what was left out or changed."""

    @property
    def points(self) -> float:
        return sum(q.points for q in self.questions) + sum(m.points for m in self.manuals)

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code"]

    @property
    def tests(self) -> list[Test]:
        return [test for question in self.questions for test in question.tests]
