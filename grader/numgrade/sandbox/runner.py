"""Makes calls on a program, through as many processes as it takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from numgrade.records.suite import Limits
from numgrade.sandbox.child import Child, Reply, garbled
from numgrade.sandbox.meter import Meter, Stopped
from numgrade.sandbox.pool import Sandbox
from numgrade.wire.messages import Ask, At, Call, Failure, Load, Loaded, Outcome, Resume
from numgrade.wire.program import Program, Step

_BATCH_BYTES = 4 * 2**20
_SPARE_BYTES = 2**20
_FIGURE_BYTES = 5 * 2**20
_IMPORT_SECONDS = 30.0
_SCRIPT_LIMITS = 3
"""Top-level code may use this many of one statement's limits in all, and is then cut off."""
_MAX_ASK_BYTES = 64 * 2**20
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
    """From the first load to get furthest, which no hidden input can have affected."""
    stopped_steps: dict[int, Stopped] = field(default_factory=dict)
    """Top-level statements that hung or crashed, and are now left out."""
    scripts_cut_at: int | None = None
    """The step from which only definitions are run, and the steps that answers need."""
    needed_cut_at: int | None = None

    def __post_init__(self) -> None:
        self.steps: list[Step] = [s for module in self.program.modules for s in module.steps]
        self.end = len(self.program.modules[0].steps) if self.program.modules else 0
        self.places = {name: places[0] for name, places in self.program.places.items()}
        self.place = self.end
        """How many of the main module's steps run before the next call."""
        self.furthest = -1
        self._reached = -1
        self.omitted: set[int] = set()
        """Steps that the caller has chosen not to run."""
        self._unsaid: set[int] = set()
        """Those that stopped a child only on a later run, perhaps because of a hidden input."""
        self._stops = 0
        self._spent = {False: 0.0, True: 0.0}
        """Seconds of this child's script steps, by whether answers need them."""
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

    @property
    def loading_seconds(self) -> float:
        """What the top-level statements that answers need took in the last process."""
        return self._spent[True]

    @property
    def failures(self) -> tuple[tuple[int, Failure], ...]:
        """The top-level statements that raised, by their steps."""
        return self.loaded.failures if self.loaded else ()

    def omit_unneeded(self) -> None:
        """Leaves out the top-level code that no answer is known to depend on."""
        self.omitted |= {i for i, step in enumerate(self.steps) if step.script and not step.needed}

    def forget(self) -> None:
        """Ends the child, and runs again any step that a hidden input may have got left out."""
        self.close()
        self._unsaid.clear()

    def place_of(self, question: str) -> int:
        return self.places.get(question, self.end)

    def go_to(self, question: str) -> None:
        """Later calls are made at the question's place. Going back takes a new process."""
        self.place = self.place_of(question)

    def follow(self, other: "Runner") -> None:
        """Takes over what another runner of the same program has found out."""
        self.stopped_steps, self.places = dict(other.stopped_steps), dict(other.places)
        self.scripts_cut_at, self.needed_cut_at = other.scripts_cut_at, other.needed_cut_at
        self.omitted = set(other.omitted)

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
        reply = self._receive(child, meter, cap)
        if not isinstance(reply, Outcome) or (reply.value is None) == (reply.failure is None):
            raise garbled()
        return reply

    def _receive(self, child: Child, meter: Meter, cap: int) -> Reply:
        """The next message that is not a request for `answer`."""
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
        return reply

    def start(self, memory: int | None = None) -> Child:
        """A child with the program loaded up to `place`, less the statements that stop it."""
        limits = replace(self.limits, memory=memory or self.limits.memory)
        if child := self._child:
            if self._waiting or (child.limits == limits and self._reached == self.place):
                return child
            if child.limits == limits and self._reached < self.place:
                child.send(Resume(self.place))
                if self._load(child):
                    return child
        self.close()
        while self._unloadable is None:
            self._child = self.sandbox.start(self.program, self.provided, limits, self.trusted)
            self._child.send(self._request())
            self._spent = dict.fromkeys(self._spent, 0.0)
            for index, stop in self.stopped_steps.items():
                step = self.steps[index]
                self._spent[step.needed] += self._seconds(step) * (stop.verdict == "out of time")
            if self._load(self._child):
                return self._child
            self.close()
        raise self._unloadable

    def _request(self) -> Load:
        program = self.program
        cut = (index for index, step in enumerate(self.steps) if self._is_cut(index, step))
        return replace(
            self.options,
            modules=program.modules,
            sources=tuple(program.sources),
            skip=(*self.stopped_steps, *self.omitted, *self._unsaid, *cut),
            place=self.place,
            home=program.home,
            roots=program.roots,
        )

    def _is_cut(self, index: int, step: Step) -> bool:
        cut = self.needed_cut_at if step.needed else self.scripts_cut_at
        return step.script and cut is not None and index >= cut

    def _cut(self, index: int, needed: bool) -> None:
        if needed and not self._is_cut(index, self.steps[index]):
            self.needed_cut_at = index
        if self.scripts_cut_at is None or index < self.scripts_cut_at:
            self.scripts_cut_at = index

    def _seconds(self, step: Step) -> float:
        if not step.script:
            return self.limits.time + _IMPORT_SECONDS
        return max(self.limits.time, self.limits.top_level) if step.needed else self.limits.time

    def _load(self, child: Child) -> bool:
        """Whether the child got to `place`. If not, what stopped it is left out next time."""
        cap = _SPARE_BYTES + _FIGURE_BYTES * len(self.options.figures)
        cap += _MAX_ASK_BYTES if self.options.remote_at_once else 0
        index: int | None = None
        meter = Meter(_IMPORT_SECONDS)
        defining = 0.0
        try:
            # Steps are announced again when a module is imported or reloaded.
            for _ in range(50 * (len(self.steps) + 1)):
                reply = self._receive(child, meter, cap)
                if index is not None and self.steps[index].script:
                    self._spent[self.steps[index].needed] += meter.spent
                else:
                    defining += meter.spent
                if isinstance(reply, Loaded):
                    self._reached = self.place
                    if self.place > self.furthest:
                        self.loaded, self.furthest = reply, self.place
                    return True
                if not isinstance(reply, At) or not 0 <= reply.step < len(self.steps):
                    break
                index, step = reply.step, self.steps[reply.step]
                if step.script and self._spent[step.needed] >= _SCRIPT_LIMITS * self._seconds(step):
                    if self._is_cut(index, step):
                        break
                    self._cut(index, step.needed)
                    return False
                if defining > _SCRIPT_LIMITS * (self.limits.time + _IMPORT_SECONDS):
                    break
                meter = Meter(self._seconds(step))
            raise garbled()
        except Stopped as stop:
            self._leave_out(index, stop)
            return False

    def _leave_out(self, index: int | None, stop: Stopped) -> None:
        self._stops += 1
        if (
            index is None
            or index in {*self.stopped_steps, *self.omitted, *self._unsaid}
            or self._stops > _MAX_RELOADS
        ):
            self._unloadable = stop
        elif self.furthest >= self.place:  # it ran before, so a hidden input may be the cause
            self._unsaid.add(index)
        else:
            self.stopped_steps[index] = stop
            if len(self.stopped_steps) == _MAX_RELOADS // 2:
                self._cut(index, needed=False)
            if len(self.stopped_steps) == _MAX_RELOADS - 1:
                self._cut(index, needed=True)
