"""An assignment, stated once so that every tool's tests can be generated from it."""

import contextlib
import io
import pickle
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CASES_FILE = "cases.pickle"
LOAD_CASES = f"""import pickle
import numpy as np
with open({CASES_FILE!r}, "rb") as file:
    CASES = pickle.load(file)
"""


@dataclass(frozen=True)
class Question:
    """Asks for a function or, if it has no parameters, for a variable."""

    name: str
    parameters: tuple[str, ...]
    # Code that leaves its answer in `result`. The first right form is the reference.
    right: tuple[str, ...]
    # Fails every case, so that a student's score is known without grading.
    wrong: str
    # The wrong answer as numgrade's `like` states it.
    mistake: str = ""
    # The cell that follows the answer in a notebook.
    then: str = ""

    def source(self, body: str, variable: str = "result") -> str:
        body = body.replace("result", variable)
        if not self.parameters:
            return f"{body}\n{self.name} = {variable}\n"
        header = f"def {self.name}({', '.join(self.parameters)}):"
        return "\n    ".join([header, *body.splitlines(), f"return {variable}\n"])


@dataclass(frozen=True)
class Work:
    module: str
    # The code above the first question.
    opening: str
    questions: tuple[Question, ...]
    # Each question has one case, worth a point, for each of these sets of inputs.
    inputs: tuple[Mapping[str, Any], ...]
    rtol: float = 1e-6
    atol: float = 1e-9
    data: Mapping[str, Callable[[], str]] = field(default_factory=dict)

    @property
    def full_marks(self) -> int:
        return len(self.questions) * len(self.inputs)

    @property
    def reference(self) -> str:
        return "\n\n".join([self.opening, *(q.source(q.right[0]) for q in self.questions)])

    def checks(self, question: Question, indent: str = "") -> Iterator[tuple[str, str]]:
        """For each case, a test's name and the code that asserts it once `LOAD_CASES` has run."""
        for number in range(len(self.inputs)):
            lines = (
                f"arguments, expected = CASES[{question.name!r}][{number}]",
                f"value = {question.name}{'(*arguments)' if question.parameters else ''}",
                "assert np.shape(value) == np.shape(expected)",
                f"assert np.allclose(value, expected, rtol={self.rtol}, atol={self.atol})",
            )
            yield f"test_{question.name}_{number}", "".join(f"{indent}{line}\n" for line in lines)

    def write_cases(self, folder: Path) -> None:
        """Writes the expected values and the data, so that no peer has to run the reference."""
        names: dict[str, Any] = {}
        files = {name: make() for name, make in self.data.items()}
        code = self.reference
        for name, text in files.items():
            (folder / name).write_text(text)
            code = code.replace(f'"{name}"', repr(str(folder / name)))
        with contextlib.redirect_stdout(io.StringIO()):
            exec(code, names)
        cases: dict[str, list[Any]] = {}
        for question in self.questions:
            answer = names[question.name]
            lists = ([inputs[name] for name in question.parameters] for inputs in self.inputs)
            cases[question.name] = [(given, answer(*given) if given else answer) for given in lists]
        (folder / CASES_FILE).write_bytes(pickle.dumps(cases))
