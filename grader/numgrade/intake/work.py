"""What a submission's files amount to."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from numgrade.analysis.given import given_in
from numgrade.analysis.imports import Unit
from numgrade.analysis.library import LIBRARIES, Library, module_name
from numgrade.filenames import Tree, folder, is_archive, is_code, is_notebook, stem
from numgrade.intake import answers
from numgrade.intake.candidates import wanted_in
from numgrade.intake.choice import SHIPPED, choose, own_paths, picked
from numgrade.intake.handouts import adopted
from numgrade.intake.notes import abridged
from numgrade.intake.program import Assembly, source_of
from numgrade.parsing.source import Source
from numgrade.parsing.syntax import DEFINITIONS, is_stub
from numgrade.records.result import Note
from numgrade.records.submission import Work
from numgrade.records.suite import Suite

IMPORTER = "the grader's imports"
"""The label of the module on which questions about a package are asked."""
_DEFINITION = re.compile(r"^[ \t]*(?:def|class) (\w+)[(:]", re.MULTILINE)


def take_in(
    files: dict[str, bytes], suite: Suite, choice: str | None = None, key: str = ""
) -> Work:
    """Picks the files that hold the work, heeding `choice`, and makes programs of them.

    `key` is the submission's: a lone file named after it has the name that it was meant to have.
    """
    files = adopted(files, suite)
    library = Library(files, suite.files)
    choice = choice if choice in files else None
    if suite.interface.files:
        from numgrade.intake.several import gather

        work, files = gather(library, suite, choice)
        library = Library(files, suite.files)
    elif choice is not None:
        work = picked(library, wanted_in(suite), choice)
    else:
        paths = [path for path in own_paths(library, suite) if stem(path) != "__init__"]
        work = choose(library, wanted_in(suite), paths, key)
    return _completed(work, library, suite) if work.status == "graded" else work


def assemblies(library: Library, suite: Suite, main: str) -> dict[str, Assembly]:
    """The compiled programs, by `Question.file`. In work of one file, `main` is that file."""
    made = {}
    for file in dict.fromkeys(question.file for question in suite.questions):
        path = file if suite.interface.files else main
        source = library.parsed(path) if path else source_of(IMPORTER, suite.interface.imports)
        assert source, "it was read when it was chosen"
        helpers = {unit.name: unit for unit in library.helpers(Unit("", source))}
        if suite.interface.files:  # the instructor's modules may import the student's
            importer = Unit("", source_of(IMPORTER, suite.interface.imports))
            helpers |= {u.name: u for u in library.helpers(importer) if u.source is not source}
        taken = {name.partition(".")[0] for name in helpers}
        taken.update(path.partition("/")[0].removesuffix(".py") for path in suite.files)
        name = module_name(path if suite.interface.files else suite.filename, taken)
        questions = [question for question in suite.questions if question.file == file]
        made[file] = Assembly([Unit(name, source), *helpers.values()], suite, questions)
    return made


def _completed(work: Work, library: Library, suite: Suite) -> Work:
    files = dict(library.files)
    made = assemblies(library, suite, work.main)
    home = "" if suite.interface.files else folder(work.main)
    laid_out = _laid_out(files, suite, work.main, home)
    forbidden, unreached = _forbidden(list(made.values()), suite)
    written, on_answers = answers.collect(
        suite.written, _answer_sources(library, suite, work.main), files, given_in(suite).cells
    )
    units = list({u.source.path: u for assembly in made.values() for u in assembly.units}.values())
    sources = [unit.source for unit in units]
    commands = [n for s in sources for n in s.notes if n.text not in given_in(suite).remarks]
    in_prose = list(_in_prose(sources, suite))
    notes = [
        *abridged(list(work.notes), "files were not graded"),
        *(
            Note(f"This file was imported as {helper.name}.", helper.source.path)
            for assembly in made.values()
            for helper in assembly.units[1:]
            if helper.source.path
            not in (top + helper.usual_path for top in (home, *suite.interface.roots))
        ),
        *abridged([lost.note for s in sources for lost in s.losses], "syntax errors follow"),
        *abridged(commands, "commands were skipped"),
        *in_prose,
        *unreached,
        *abridged(on_answers, "figures were left out"),
    ]
    return replace(
        work,
        programs={
            file: assembly.program(laid_out, folder(assembly.units[0].source.path))
            for file, assembly in made.items()
        },
        notes=tuple(dict.fromkeys(notes)),
        broken=_broken(sources),
        forbidden=forbidden,
        answers=written,
        doubts=(
            *work.doubts,
            *map(str, in_prose[:2]),
            *(doubt for each in made.values() for doubt in each.unplaced()),
        ),
    )


def _laid_out(files: dict[str, bytes], suite: Suite, main: str, home: str) -> dict[str, bytes]:
    """The files for the working folder, without those that the instructor's copies replace."""
    # In a plain folder the main file bears the student's id, which may be "math" or "random".
    shadow = [main] if stem(main) in LIBRARIES and not suite.interface.files else []
    tree = Tree((*(home + path for path in (*suite.files, *suite.tests, *SHIPPED)), *shadow))
    return {
        path: data
        for path, data in files.items()
        if not is_notebook(path) and (data or not is_archive(path)) and tree.claim(path)
    }


def _forbidden(made: list[Assembly], suite: Suite) -> tuple[dict[str, Note], list[Note]]:
    rules = {*suite.forbid, *(rule for question in suite.questions for rule in question.forbid)}
    hits: dict[str, Note] = {}
    notes: list[Note] = []
    for assembly in made if rules else ():
        texts = [text for unit in assembly.units for text in unit.source.texts.values()]
        if suspects := {r for r in rules if any(r.rpartition(".")[2] in text for text in texts)}:
            # Imported late: `grade local` starts afresh for every check, and seldom gets this far.
            from numgrade.intake.forbid import Search

            search = Search(assembly, suite, suspects)
            hits |= search.hits()
            notes += search.unreached()
    return hits, notes


def _answer_sources(library: Library, suite: Suite, main: str) -> list[Source]:
    """The files to search for written answers: the graded ones, then the code beside them."""
    first = list(suite.interface.files) or [main]
    home = "" if suite.interface.files else folder(main)
    own = own_paths(library, suite) if suite.written else []
    beside = [path for path in own if path not in first and is_code(path) and folder(path) == home]
    beside.sort(key=lambda path: stem(path) != stem(suite.filename))
    return [*filter(None, map(library.parsed, first)), *filter(None, map(library.read, beside))]


def _broken(sources: list[Source]) -> dict[str, Note]:
    """The functions and classes lost to a syntax error, unless a sound definition supplies them."""
    broken = {name: lost.note for s in sources[::-1] for lost in s.losses for name in lost.names}
    for node, label, _ in sources[0].statements if broken else ():
        if isinstance(node, DEFINITIONS) and not is_stub(node) and (note := broken.get(node.name)):
            is_stand_in = (label, node.lineno) == (note.source, note.line)
            if not is_stand_in:
                del broken[node.name]
    return broken


def _in_prose(sources: list[Source], suite: Suite) -> Iterator[Note]:
    """Definitions that stand in a Markdown cell, with no worked one in a code cell."""
    prose = [c for s in sources for c in s.cells if c.kind != "code" and _DEFINITION.search(c.text)]
    given = given_in(suite)
    nodes = (statement.node for source in sources for statement in source.statements if prose)
    worked = {n.name for n in nodes if isinstance(n, DEFINITIONS) and not given.holds(n)}
    lacking = {name.rpartition(".")[2] for name in suite.needs} - worked
    for cell in (cell for cell in prose if cell.text not in given.prose):
        for name in sorted(lacking.intersection(_DEFINITION.findall(cell.text))):
            kind = "Markdown" if cell.kind == "markdown" else "raw"
            text = f"{name} is written in a {kind} cell, where it never runs. Make it a code cell."
            yield Note(text, cell.label)
