"""What each question takes from the student's work, and in which file it is asked."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from numgrade.parsing.syntax import FUNCTIONS, checked_by
from numgrade.records.suite import Suite
from numgrade.spec.assignment import Assignment
from numgrade.spec.expressions import syntax_error
from numgrade.spec.outline import Named, Outline
from numgrade.spec.packages import named_in
from numgrade.spec.plan import CasePlan
from numgrade.starter.declarations import Declaration, declarations
from numgrade.text import python_text

_OF_STUDENT = re.compile(r"\bstudent\.([\w.]+)")


@dataclass(frozen=True)
class Asking:
    file: str
    needs: dict[str, Named]
    """By the name that its expressions use."""
    subjects: tuple[str, ...]


def asking(assignment: Assignment, question: str, looked_up: Iterable[str] = ()) -> Asking:
    """`looked_up` are the names that its tests took from `student`, once they have been run."""
    outline = assignment.outline
    plans = [plan for plan in assignment.cases if plan.question == question]
    called = [name for plan in plans for name in _called(plan, assignment)]
    tested = [name for plan in plans for name in _tested(plan, assignment)]
    file = _file(assignment, question, plans, called or tested)
    looked_up = list(looked_up)
    dotted = [name for name in tested if "." in name and name.partition(".")[0] in looked_up]
    needs: dict[str, Named] = {}
    for name in (*called, *looked_up, *(name for name in dotted if not file)):
        first = name.partition(".")[0]
        if file in outline.entries and (named := outline.in_entry(file, first)):
            needs[first] = named
        elif file not in outline.entries and (found := outline.in_package(name)):
            needs.update([found])
    words = {word for plan in plans for word in re.findall(r"\w+", " ".join(_texts(plan)))}
    words.update(word for name in tested for word in name.split("."))
    return Asking(file, needs, _subjects(question, needs, words | {question}, outline))


def declared(assignment: Assignment, suite: Suite) -> dict[str, tuple[Declaration, ...]]:
    """By question, what a starter of signatures holds for it."""
    located = {
        question.name: {
            need: (named.scope, named.name)
            for need, named in asking(assignment, question.name, question.needs).needs.items()
        }
        for question in suite.questions
    }
    return declarations(located, assignment.outline.modules)


def _texts(plan: CasePlan) -> list[str]:
    return [plan.call, *(f"().{entry}" for entry in plan.compare)]


def _called(plan: CasePlan, assignment: Assignment) -> Iterator[str]:
    """The dotted names of the reference in a case's call."""
    if not any(map(syntax_error, _texts(plan))):
        own = assignment.outline.askable - assignment.packages - {"np", "math", *plan.given}
        own -= assignment.modules - assignment.outline.packages
        for name in (name for name in plan.names if name in own):
            yield from named_in(_texts(plan), [name])


def _tested(plan: CasePlan, assignment: Assignment) -> list[str]:
    """Those that the file of a case's test may use."""
    test = assignment.tests.get(plan.test_file or "", b"")
    return _OF_STUDENT.findall(python_text(test, plan.test_file or ""))


def _file(assignment: Assignment, question: str, plans: list[CasePlan], names: list[str]) -> str:
    """A question about modules alone is asked without running any notebook."""
    outline = assignment.outline
    if not outline.solution.several:
        return ""
    for plan in (plan for plan in plans if plan.file):
        return plan.file
    checking = [
        file
        for file, scope in outline.entries.items()
        if any(question in (checked_by(s.node) or ()) for s in scope.unit.source.statements)
    ]
    firsts = {name.partition(".")[0] for name in names}
    own = [
        file
        for file in checking or outline.entries
        for named in filter(None, (outline.in_entry(file, name) for name in firsts))
        if named.scope is outline.entries[file] and not named.imported
    ]
    if all(map(outline.in_package, names)) and not (checking and own):
        return ""
    complete = [f for f in dict.fromkeys(own) if all(outline.in_entry(f, n) for n in firsts)]
    if len(complete) > 1:
        text = f"{' and '.join(complete[:2])} both define {min(firsts)}. Say which is meant, with"
        advice = f'a cell `grade_check("{question}")` in it.'
        assignment.problems.add(("questions", question), f"{text} {advice}")
    return next(iter(complete or checking or own), "")


def _subjects(
    question: str, needs: dict[str, Named], words: set[str], outline: Outline
) -> tuple[str, ...]:
    """The function, method or variable that it is named after, or else all that it mentions."""
    found: dict[str, str] = {}
    for name, named in needs.items():
        in_module = outline.solution.several and named.scope.unit.name not in outline.entries
        full = f"{named.scope.unit.name}.{named.name}" if in_module else name
        if isinstance(named.definition, ast.ClassDef):
            methods = (m.name for m in _methods(named, outline) if m.name in words)
            found |= {f"{full}:{method}": method for method in methods}
        elif named.definition or (named.is_variable and not in_module):
            found[full] = name.rpartition(".")[2]
    return tuple(full for full, name in found.items() if name == question) or tuple(found)


def _methods(named: Named, outline: Outline) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    """A class's plain methods, with those that it inherits from the reference's classes."""
    pending, seen = [(named.definition, named.scope)], set()
    for node, scope in pending:
        if isinstance(node, ast.ClassDef) and node not in seen:
            seen.add(node)
            yield from (m for m in node.body if isinstance(m, FUNCTIONS) and not m.decorator_list)
            bases = (outline.modules.definition(ast.unparse(base), scope) for base in node.bases)
            pending += (
                (b.value, b.site.scope) for b in bases if b and isinstance(b.value, ast.ClassDef)
            )
