"""The free check of form, for a question that has no public case."""

from numgrade.compiler.evaluator import ReferenceEvaluator
from numgrade.records.suite import Case, Question, Suite
from numgrade.sandbox.calls import form_call
from numgrade.wire.forms import ANY, in_words
from numgrade.wire.messages import Outcome
from numgrade.wire.values import pack, unpack

NAME = "form"


def form_case(suite: Suite, question: Question, evaluator: ReferenceEvaluator) -> Case | None:
    """A variable's form is checked only if a case compares the whole of it with the reference's."""
    names = list(question.needs)
    if not names or not all(case.hidden for case in question.cases):
        return None
    call = ", ".join(names)
    outcome = evaluator.run(evaluator.call(form_call(call), {}))
    if not isinstance(outcome, Outcome) or outcome.value is None:
        return None
    compared = {
        part.strip()
        for case in question.cases
        if not (case.check or case.compare or case.test or case.raises or case.rule.choices)
        for part in case.call.strip("()[]").split(",")
    }
    forms = [
        form if name in compared and name in suite.interface.variables else ANY
        for name, form in zip(names, unpack(outcome.value), strict=True)
    ]
    shown = (f"{name} is {in_words(form)}" for name, form in zip(names, forms, strict=True))
    return Case(
        NAME,
        False,
        0.0,
        call,
        (),
        pack({}),
        pack(forms),
        shown_expected="\n".join(shown),
        form=True,
    )
