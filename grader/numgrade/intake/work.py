"""What a submission's files amount to."""

from msgspec.structs import replace

from numgrade.analysis.imports import Unit
from numgrade.analysis.library import LIBRARIES, Library, module_name
from numgrade.filenames import Tree, folder, is_archive, is_code, is_notebook, stem
from numgrade.intake import answers
from numgrade.intake.candidates import Wanted
from numgrade.intake.choice import SHIPPED, choose, own_paths, picked
from numgrade.intake.notes import abridged
from numgrade.intake.program import assemble
from numgrade.parsing.source import Source
from numgrade.parsing.syntax import DEFINITIONS, is_main_guard, is_stub
from numgrade.records.result import Note
from numgrade.records.submission import Work
from numgrade.records.suite import Suite


def take_in(
    files: dict[str, bytes], suite: Suite, choice: str | None = None, key: str = ""
) -> Work:
    """Picks the main file, or takes `choice`, and makes a program of it.

    `key` is the submission's: a lone file named after it has the name that it was meant to have.
    """
    library = Library(files, suite.files)
    wanted = Wanted(suite.filename, frozenset(suite.needs))
    if choice is not None and choice in files:
        work = picked(library, wanted, choice)
    else:
        work = choose(library, wanted, own_paths(library, suite), key)
    main = library.parsed(work.main) if work.status == "graded" else None
    return _completed(work, main, library, suite) if main else work


def _completed(work: Work, main: Source, library: Library, suite: Suite) -> Work:
    home = folder(main.path)
    helpers = library.helpers(Unit("", main))
    taken = {helper.name.partition(".")[0] for helper in helpers}
    taken.update(path.partition("/")[0].removesuffix(".py") for path in suite.files)
    units = [Unit(module_name(suite.filename, taken), main), *helpers]
    program = assemble(units, _working_files(library, suite, units), suite.needs, home)
    forbidden, unreached = _forbidden(units, suite)
    written, on_answers = answers.collect(
        suite.written, _answer_sources(library, suite, main), dict(library.files)
    )

    sources = [unit.source for unit in units]
    notes = [
        *abridged(list(work.notes), "files were not graded"),
        *(
            Note(f"This file was imported as {helper.name}.", helper.source.path)
            for helper in helpers
            if helper.source.path != home + helper.usual_path
        ),
        *abridged([lost.note for s in sources for lost in s.losses], "syntax errors follow"),
        *abridged([note for s in sources for note in s.notes], "commands were skipped"),
        *_guarded(main, suite),
        *unreached,
        *abridged(on_answers, "figures were left out"),
    ]
    return replace(
        work,
        program=program,
        notes=tuple(notes),
        broken=_broken(sources),
        forbidden=forbidden,
        answers=written,
    )


def _working_files(library: Library, suite: Suite, units: list[Unit]) -> dict[str, bytes]:
    home = folder(main := units[0].source.path)
    beside = {p.removeprefix(home): data for p, data in library.files.items() if p.startswith(home)}
    # In a plain folder the main file bears the student's id, which may be "math" or "random".
    shadow = [main.removeprefix(home)] if stem(main) in LIBRARIES else []
    tree = Tree((*suite.files, *suite.tests, *SHIPPED, *shadow))
    return {
        path: data
        for path, data in beside.items()
        if not is_notebook(path) and (data or not is_archive(path)) and tree.claim(path)
    }


def _forbidden(units: list[Unit], suite: Suite) -> tuple[dict[str, Note], list[Note]]:
    texts = [text for unit in units for text in unit.source.texts.values()]
    rules = {*suite.forbid, *(rule for question in suite.questions for rule in question.forbid)}
    suspects = {rule for rule in rules if any(rule.rpartition(".")[2] in text for text in texts)}
    if not suspects:
        return {}, []
    # Imported late: `grade local` starts afresh for every check, and seldom gets this far.
    from numgrade.intake.forbid import find_forbidden

    return find_forbidden(units, suite, suspects)


def _answer_sources(library: Library, suite: Suite, main: Source) -> list[Source]:
    """Some students write the code in a script and the answers in a notebook beside it."""
    if not suite.written:
        return [main]
    home = folder(main.path)
    beside = (
        library.read(path)
        for path in own_paths(library, suite)
        if path != main.path and is_code(path) and folder(path) == home
    )
    others = sorted(filter(None, beside), key=lambda s: stem(s.path) != stem(suite.filename))
    return [main, *others]


def _broken(sources: list[Source]) -> dict[str, Note]:
    """A name that a sound definition elsewhere supplies is not lost."""
    broken = {name: lost.note for s in sources[::-1] for lost in s.losses for name in lost.names}
    for node, _ in sources[0].statements if broken else ():
        if isinstance(node, DEFINITIONS) and not is_stub(node):
            broken.pop(node.name, None)
    return broken


def _guarded(main: Source, suite: Suite) -> list[Note]:
    advice = 'is defined under `if __name__ == "__main__":`, which grading skips. Move it out.'
    return [
        Note(f"{inner.name} {advice}", label, inner.lineno)
        for node, label in main.statements
        if is_main_guard(node)
        for inner in getattr(node, "body", ())
        if isinstance(inner, DEFINITIONS) and inner.name in suite.needs
    ]
