"""Makes calls on a program, through as many processes as it takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from numgrade.records.suite import Limits
from numgrade.sandbox.child import Child, garbled
from numgrade.sandbox.meter import Meter, Stopped
from numgrade.sandbox.pool import Sandbox
from numgrade.wire.messages import Ask, At, Call, Load, Loaded, Outcome
from numgrade.wire.program import Program, Step

_BATCH_BYTES = 4 * 2**20
_SPARE_BYTES = 2**20
_FIGURE_BYTES = 5 * 2**20
_IMPORT_SECONDS = 30.0
_SCRIPT_LIMITS = 3
"""Top-level code may use this many time limits in all. After that only definitions are run."""
_MAX_RELOADS = 12
_MAX_NESTING = 20

Limited = tuple[Call, Limits]
Answerer = Callable[[Ask, Meter], Outcome]


@dataclass
class Runner:
    sandbox: Sandbox
    program: Program
    provided: dict[str, bytes]
    limits: Limits
    """For loading."""
    options: Load = field(default_factory=lambda: Load((), (), 0))
    """The runner fills in the program."""
    trusted: bool = False
    answer: Answerer | None = None
    loaded: Loaded | None = None
    """From the first load, which no hidden input can have affected."""
    stopped_steps: dict[int, Stopped] = field(default_factory=dict)
    """Top-level statements that hung or crashed, and are now left out."""
    scripts_cut_at: int | None = None
    """The step from which only definitions are run."""

    def __post_init__(self) -> None:
        self.steps: list[Step] = [s for module in self.program.modules for s in module.steps]
        self._child: Child | None = None
        self._unloadable: Stopped | None = None
        self._waiting: list[Meter] = []
        self._shared: tuple[object, Meter] | None = None

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()

    def run(self, calls: Sequence[Limited], meter: Meter | None = None) -> list[Outcome | Stopped]:
        """The outcomes of the first few calls: at least one, and none after a stop."""
        memory = calls[0][1].memory
        count = size = 0
        while count < len(calls) and calls[count][1].memory == memory and size < _BATCH_BYTES:
            size += len(calls[count][0].inputs)
            count += 1
            if self.answer:  # the reply to an `Ask` cannot wait behind other calls
                break
        outcomes: list[Outcome | Stopped] = []
        try:
            child = self.start(memory)
            child.send(*(call for call, _ in calls[:count]))
            for call, limits in calls[:count]:
                outcomes.append(self._outcome(child, call, meter or Meter(limits.time)))
        except Stopped as stop:
            self.close()
            outcomes.append(stop)
        return outcomes

    def call(self, call: Call, limits: Limits, turn: object = None) -> Outcome | Stopped:
        """One call. Consecutive calls with the same `turn` share one time limit.

        So does a call made while the child waits for the answer to an `Ask`.
        """
        if self._waiting:
            if len(self._waiting) > _MAX_NESTING:
                return Stopped("crashed", "Calls went back and forth too many times.")
            return self.run([(call, limits)], self._waiting[-1])[0]
        if turn is None or self._shared is None or self._shared[0] is not turn:
            self._shared = (turn, Meter(limits.time))
        return self.run([(call, limits)], self._shared[1])[0]

    def _outcome(self, child: Child, call: Call, meter: Meter) -> Outcome:
        cap = call.cap + 4 * call.output + _SPARE_BYTES
        if call.live:
            meter.excuse_relay(len(call.inputs))
        if self.answer:
            cap += 16 * len(call.inputs)
        while isinstance(reply := child.receive(meter, cap), Ask) and self.answer:
            self._waiting.append(meter)
            try:
                answer = self.answer(reply, meter)
            finally:
                self._waiting.pop()
            if self._child is not child:
                raise Stopped("crashed", "It ended while another process was calling it.")
            meter.excuse_relay(len(reply.inputs) + len(answer.value or b""))
            child.send(answer)
        if not isinstance(reply, Outcome) or (reply.value is None) == (reply.failure is None):
            raise garbled()
        return reply

    def start(self, memory: int | None = None) -> Child:
        """A child with the program loaded, less the statements that stop it loading."""
        limits = replace(self.limits, memory=memory or self.limits.memory)
        if self._child and self._child.limits.memory == limits.memory:
            return self._child
        self.close()
        while self._unloadable is None:
            self._child = self.sandbox.start(self.program, self.provided, limits, self.trusted)
            if self._load(self._child):
                return self._child
            self.close()
        raise self._unloadable

    def _load(self, child: Child) -> bool:
        cut = len(self.steps) if self.scripts_cut_at is None else self.scripts_cut_at
        skip = (*self.stopped_steps, *(i for i, s in enumerate(self.steps[cut:], cut) if s.script))
        program = self.program
        child.send(
            replace(self.options, modules=program.modules, sources=(*program.sources,), skip=skip)
        )
        cap = _SPARE_BYTES + _FIGURE_BYTES * len(self.options.figures)
        spent = self.limits.time * sum(
            s.verdict == "out of time" for s in self.stopped_steps.values()
        )
        allowed = _SCRIPT_LIMITS * self.limits.time
        step: int | None = None
        meter = Meter(_IMPORT_SECONDS)
        try:
            # Steps are announced again when a module is imported or reloaded.
            for _ in range(50 * (len(self.steps) + 1)):
                reply = child.receive(meter, cap)
                if isinstance(reply, Loaded):
                    self.loaded = self.loaded or reply
                    return True
                if not isinstance(reply, At) or not 0 <= reply.step < len(self.steps):
                    break
                spent += meter.spent if step is None or self.steps[step].script else 0
                step = reply.step
                if self.steps[step].script and spent >= allowed and step < cut:
                    self.scripts_cut_at = step
                    return False
                if spent > allowed + self.limits.time + _IMPORT_SECONDS:
                    break
                meter = Meter(
                    self.limits.time + (0 if self.steps[step].script else _IMPORT_SECONDS)
                )
            raise garbled()
        except Stopped as stop:
            if (
                step is None
                or step in self.stopped_steps
                or len(self.stopped_steps) >= _MAX_RELOADS
            ):
                self._unloadable = stop
            else:
                self.stopped_steps[step] = stop
                if len(self.stopped_steps) == _MAX_RELOADS // 2:
                    self.scripts_cut_at = min(step, cut)
            return False
