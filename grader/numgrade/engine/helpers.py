"""Correct helpers, for follow-through credit."""

from collections.abc import Collection

from numgrade.errors import GraderError
from numgrade.records.suite import Limits
from numgrade.sandbox.calls import compile_call
from numgrade.sandbox.meter import Meter, Stopped
from numgrade.sandbox.runner import Answerer, Runner
from numgrade.wire.messages import Ask, Call, Failure, Outcome
from numgrade.wire.values import WireError, unpack

_MAX_VALUE_BYTES = 128 * 2**20


def correct_helpers(reference: Runner, names: Collection[str], limits: Limits) -> Answerer:
    """Answers a student's calls of `names`. Only values cross: the code stays in its process."""
    table = ", ".join(f"{name!r}: {name}" for name in names)
    code = compile_call(f"{{{table}}}[name](*arguments, **keywords)")

    def answer(ask: Ask, turn: Meter) -> Outcome:
        if not _is_plain_call(ask):
            raise Stopped("crashed", "It sent something that is not a call of a helper.")
        try:
            reference.start(limits.memory)
        except Stopped as stop:
            raise GraderError(f"The reference did not load. {stop}") from None
        outcome = reference.call(
            Call(code, ask.inputs, tuple(names), _MAX_VALUE_BYTES), limits, turn
        )
        if isinstance(outcome, Stopped):
            raise outcome
        if outcome.failure:
            # The text and frames could quote the reference's source.
            text = "a correct helper does not accept these arguments"
            return Outcome(failure=Failure(outcome.failure.kinds, text))
        return Outcome(outcome.value)

    return answer


def _is_plain_call(ask: Ask) -> bool:
    """Any other input could replace a name in the expression, or be code for it to run."""
    try:
        inputs = unpack(ask.inputs)
    except WireError:
        return False
    shape = {"name": str, "arguments": tuple, "keywords": dict}
    return isinstance(inputs, dict) and {k: type(v) for k, v in inputs.items()} == shape
