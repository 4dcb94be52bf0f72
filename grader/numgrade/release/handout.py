"""The handout: the instructor's own text, then sections written from the suite."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from numgrade.engine.requirements import requirement_names
from numgrade.errors import listed
from numgrade.filenames import is_notebook
from numgrade.records.suite import Case, Question, Suite, Written
from numgrade.release.markdown import read_images, to_html
from numgrade.report.wording import counted
from numgrade.spec.asking import asking, declared
from numgrade.spec.assignment import Assignment
from numgrade.starter.declarations import Declaration
from numgrade.starter.marked import stripped
from numgrade.starter.markers import unmark_prose, without_comments
from numgrade.starter.stubs import skeleton
from numgrade.templating import environment, render
from numgrade.text import decode

HANDOUT = "handout.md"


@dataclass(frozen=True)
class Section:
    """All that the handout says of one question."""

    question: Question
    prompt: str
    declared: tuple[Declaration, ...]
    example: Case | None
    files: tuple[str, ...]
    """In work of several files, those in which it is answered."""

    @property
    def says_more(self) -> bool:
        """Whether there is more to say of it than a row of the table of questions holds."""
        q = self.question
        return any((self.prompt, self.declared, self.example, q.forbid)) or (
            q.all_or_nothing or q.keep_inputs
        )


@dataclass(frozen=True)
class Handout:
    suite: Suite
    """The public part, so that no template can reach a secret."""
    introduction: str
    sections: tuple[Section, ...]
    images: dict[str, bytes]
    packages: tuple[str, ...]
    """What the install script passes to pip."""
    answer_files: dict[str, str]
    """By written question, the file with a space for it, unless the work is one script."""

    def markdown(self, notebook: str | None) -> str:
        text = render("release/handout.md", handout=self, notebook=notebook, skeleton=skeleton)
        return text.rstrip() + "\n"

    def html(self, notebook: str | None) -> str:
        body = to_html(self.markdown(notebook), self.images)
        return render("release/handout.html", title=self.suite.title, body=body)

    def part(self, name: str, *arguments: object) -> str:
        """One of the passages that the handout and the notebook share."""
        parts = (
            environment()
            .get_template("release/parts.md")
            .make_module({"counted": counted, "listed": listed})
        )
        return str(getattr(parts, name)(*arguments)).strip()

    @property
    def provided(self) -> list[str]:
        """The given files. A folder stands for all in it, unless the student edits some of that."""
        edited = {up for path in self.suite.interface.starter for up in PurePosixPath(path).parents}
        names = set()
        for path in map(PurePosixPath, self.suite.files):
            whole = [f"{up}/" for up in path.parents if up not in edited]
            if whole or path.name != "__init__.py":
                names.add(whole[-1] if whole else str(path))
        return sorted(names)

    @property
    def notebooks(self) -> list[str]:
        """The instructor's own, which hold the questions' text."""
        return list(filter(is_notebook, self.suite.interface.starter))

    @property
    def names_numpy(self) -> bool:
        """Whether the assignment asks for a NumPy of its own, so that a student's may not do."""
        return "numpy" in map(str.lower, requirement_names(self.suite.requirements))


def make_handout(assignment: Assignment, suite: Suite, wheel: str) -> Handout:
    public = suite.public()
    stubs = {} if suite.interface.marked else declared(assignment, suite)
    prompts = {
        name: without_comments(spec.prompt).strip()
        for name, spec in assignment.spec.questions.items()
    }
    sections = (
        Section(
            q, prompts[q.name], stubs.get(q.name, ()), _example(q), _files(assignment, suite, q)
        )
        for q in public.questions
    )
    introduction = _introduction(assignment, suite.title)
    texts = [introduction, *prompts.values(), *(written.prompt for written in suite.written)]
    images = read_images("\n\n".join(texts), assignment.folder)
    packages = (f"./{wheel}", "scipy", *suite.requirements, *_drawing(suite.written))
    return Handout(
        public,
        introduction,
        tuple(sections),
        images,
        tuple(dict.fromkeys(packages)),
        _answer_files(suite),
    )


def _answer_files(suite: Suite) -> dict[str, str]:
    figures = {written.name for written in suite.written if written.figure}
    return {
        name: path
        for path, content in suite.interface.starter.items()
        if is_notebook(path) or suite.interface.files
        for name in stripped(path, content, [w.name for w in suite.written]).holds_written
        if is_notebook(path) or name not in figures
    }


def _introduction(assignment: Assignment, title: str) -> str:
    path = assignment.folder / HANDOUT
    data = path.read_bytes() if path.is_file() else b""
    text = decode(data, str(path))[0].replace("\r\n", "\n")
    text = unmark_prose(text, str(path)).text.strip()
    return text if text.startswith("# ") else f"# {title}\n\n{text}".rstrip()


def _files(assignment: Assignment, suite: Suite, question: Question) -> tuple[str, ...]:
    named = asking(assignment, question.name, question.needs).needs.values()
    own = [it for it in named if it.name == question.name] or named
    paths = dict.fromkeys(it.scope.unit.source.path for it in own if not it.imported)
    return tuple(path for path in paths if path in suite.interface.files)


def _example(question: Question) -> Case | None:
    """The first public case that is small enough to show whole, or else the first."""
    return min(
        (
            case
            for case in question.cases
            if case.shown_expected and case.expected and not case.form
        ),
        key=lambda case: "..." in "".join([case.shown_expected, *case.shown_inputs.values()]),
        default=None,
    )


def _drawing(written: Iterable[Written]) -> list[str]:
    return ["matplotlib"] if any(question.figure for question in written) else []
