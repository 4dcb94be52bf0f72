"""Which of a program's top-level statements run, and after which of them each question is judged.

A place is the number of the main module's statements that have run.
"""

import builtins
import re
from collections.abc import Sequence
from types import CodeType

from numgrade.analysis.flow import Flow
from numgrade.analysis.given import given_in
from numgrade.intake.spare import Spare
from numgrade.parsing.source import Statement
from numgrade.parsing.syntax import IMPORTS, checked_by
from numgrade.records.suite import Question, Suite
from numgrade.wire.program import COMMAND

_MAX_EARLIER_PLACES = 14
_CURRENT_FIGURE = re.compile(r"\b(?:gca|gcf|get_fignums)\b")


class Schedule:
    def __init__(
        self,
        compiled: list[tuple[Statement, CodeType]],
        end: int,
        suite: Suite,
        questions: Sequence[Question],
    ) -> None:
        """`compiled` starts with the main module's `end` statements."""
        self._statements = [statement for statement, _ in compiled]
        self._end = end
        self._suite = suite
        self._flow = flow = Flow([(statement.node, code) for statement, code in compiled])
        self.scripts = flow.scripts
        self._far_reaching = flow.saying(*Flow.UNBOUNDED, *Flow.SETTINGS)
        self.affecting = {question.name: self._affecting(question) for question in questions}
        """By question, the statements that its answer may depend on."""
        figures = any(written.figure for written in suite.written)
        saving = flow.saying("savefig") if figures else []
        saving = [*flow.affecting((), saving + flow.pictures())] if saving else []
        self.needed = set(saving).union(*self.affecting.values())
        self.left_out = {
            index
            for index, (node, _, guarded) in enumerate(self._statements)
            if checked_by(node) is not None or (guarded and index not in self.needed)
        }
        """Checks, and the part of the main block that no answer depends on."""
        spare = Spare(flow, self._statements, end, self.needed)
        shown = flow.showing | flow.drawing_imports
        self.idle = self.left_out | spare.unused(shown, self.left_out)
        """All the statements that are not run."""
        self.demonstrations: set[int] = set()
        """Those of them that would have computed something."""
        if not suite.run_demonstrations:
            more = spare.slow_imports() | (set() if figures else spare.demonstrations())
            self.demonstrations = more and spare.unused(shown | more, self.left_out) - self.idle
            self.idle |= self.demonstrations

    def _affecting(self, question: Question) -> set[int]:
        flow = self._flow
        start = [index for index in self._far_reaching if not self._statements[index].guarded]
        names = {part for name in question.needs for part in name.split(".")}
        current = reads_the_figure(question)
        if current or self._suite.reads_variables(question):
            start += flow.saying(*Flow.SEEDING)
            if current or any(map(flow.draws, flow.affecting(names, changes=False))):
                start += flow.pictures()
        found = flow.affecting(names, start)
        # The main block may also leave a file, a seed or a setting for a later statement.
        if guarded := {i for i in range(self._end) if self._statements[i].guarded} - found:
            last = max((i for i in found & flow.scripts if i < self._end), default=0)
            indirect = (*self._far_reaching, *flow.saying(*Flow.SEEDING, *Flow.WRITING))
            found |= flow.affecting((), (i for i in indirect if i in guarded and i < last))
        return found

    def places(self, question: Question, landmark: int | None, defined: int) -> list[int]:
        """Its place, then those to try if its public cases fail there.

        `landmark` is where its check cell stood in the starter, and `defined` is the statement
        that holds the student's last definition for it.
        """
        end, affecting = self._end, self.affecting[question.name]
        checks = [i for i in range(end) if question.name in (self._checks(i))]
        marked = checks[-1] if checks else landmark
        place = end if marked is None else marked
        # A function is tried first as an importer gets it, without the script's main block.
        if marked is None and not self._suite.reads_variables(question):
            while place > defined + 1 and self._statements[place - 1].guarded:
                place -= 1
        places = [place]
        is_reused = self.shares_a_name(question) or self._is_defined_again(question, place)
        if any(place <= index < end for index in affecting) and not is_reused:
            places.append(end)
        if not checks:
            earlier = (i for i in range(place - 1, defined, -1) if i in affecting)
            spoilers = list(filter(self._may_spoil, earlier))
            places += dict.fromkeys(spoilers[:_MAX_EARLIER_PLACES] + spoilers[-2:])
        return places

    def latest(self, question: Question, place: int, limit: int) -> int:
        """`limit`, if nothing runs between `place` and there that could make a difference."""
        between = (index for index in range(place, limit) if index not in self.idle)
        affecting = self.affecting[question.name]
        matters = any(i in affecting or i in self._flow.scripts for i in between)
        return place if matters else limit

    def binds(self, index: int) -> set[str]:
        return self._flow.binds[index]

    def binders(self, name: str) -> list[int]:
        return [index for index in self._flow.binders.get(name, ()) if index < self._end]

    def _checks(self, index: int) -> tuple[str, ...]:
        return checked_by(self._statements[index].node) or ()

    def shares_a_name(self, question: Question) -> bool:
        """Whether another question reads one of this question's variables.

        Further down, a variable that another question reads too holds that one's answer.
        """
        variables = self._suite.interface.variables.intersection(question.needs)
        others = (other for other in self._suite.questions if other.name != question.name)
        return any(not variables.isdisjoint(other.needs) for other in others)

    def _is_defined_again(self, question: Question, place: int) -> bool:
        """Whether the starter, or the answer to a later question, gives its name a new value."""
        given = given_in(self._suite)
        for name in question.needs:
            users = {other.name for other in self._suite.questions if name in other.needs}
            for index in (index for index in self.binders(name) if index >= place):
                node, below = self._statements[index].node, range(index, self._end)
                if not isinstance(node, IMPORTS) and (
                    given.holds(node) or any(users.intersection(self._checks(i)) for i in below)
                ):
                    return True
        return False

    def _may_spoil(self, index: int) -> bool:
        """Whether a statement may change something that an answer already had.

        Giving a new name its first value takes nothing away, where every binding can be seen.
        """
        names = self._flow.binds[index]
        unseen = "*" in self._flow.binders or self._flow.saying(*Flow.UNBOUNDED, COMMAND)
        return (
            bool(unseen)
            or index in self._flow.scripts
            or any(
                name == "*" or name in vars(builtins) or self._flow.binders[name][0] < index
                for name in names
            )
        )


def reads_the_figure(question: Question) -> bool:
    """Whether it asks for pyplot's current figure, which any later plot replaces."""
    return bool(_CURRENT_FIGURE.search(" ".join({case.call for case in question.cases})))
