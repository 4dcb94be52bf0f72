"""One sandboxed process, as the grader sees it. Nothing it sends is trusted."""

import signal
import time
from collections.abc import Callable

import msgspec

from numgrade.errors import GraderError
from numgrade.records.suite import Limits
from numgrade.sandbox.meter import TICK, Meter, Stopped, Watch
from numgrade.sandbox.processes import Process
from numgrade.wire.messages import (
    HEADER,
    OUT_OF_MEMORY,
    Ask,
    At,
    Loaded,
    Missed,
    Outcome,
    body_size,
    pieces,
    room_for,
)

Reply = At | Loaded | Outcome | Ask
_decode = msgspec.msgpack.Decoder(Reply | Missed).decode
_SIGKILL = 9
_MAX_MISSED = 10


def garbled() -> Stopped:
    return Stopped("crashed", "It wrote to the grader's own channel.")


class Incidents(msgspec.Struct):
    """What children met in their surroundings, whether or not it made them fail."""

    missed: list[str] = []
    """What they could not do, as in "could not read data.csv"."""
    disk_full: bool = False


class Child:
    def __init__(
        self,
        process: Process,
        limits: Limits,
        overfull: Callable[[], bool],
        clean_up: Callable[[], None],
        can_signal: bool,
        incidents: Incidents,
    ) -> None:
        self.limits = limits
        self._process = process
        self._overfull = overfull
        self._clean_up = clean_up
        self._can_signal = can_signal
        self._incidents = incidents
        self._unread = memoryview(b"")
        self._waited = 0.0
        self._watch: Watch | None = None
        self._next_check = time.monotonic() + TICK
        self._exit_code: int | None = None
        self._has_spoken = False

    def send(self, *messages: object) -> None:
        for piece in pieces(*messages):
            self._process.send(piece)

    def receive(self, meter: Meter, cap: int) -> Reply:
        """The next message of at most `cap` bytes. Raises Stopped if there will be none."""
        for _ in range(_MAX_MISSED):
            reply = self._message(meter, cap)
            if not isinstance(reply, Missed):
                return reply
            if len(self._incidents.missed) < _MAX_MISSED:
                self._incidents.missed.append(reply.what[:250])
        raise garbled()

    def _message(self, meter: Meter, cap: int) -> Reply | Missed:
        while len(self._unread) < HEADER:
            self._unread = memoryview(bytes(self._unread) + self._read(meter))
        if (size := body_size(self._unread)) > cap:
            raise garbled()
        body, self._unread = self._unread[HEADER : HEADER + size], self._unread[HEADER + size :]
        try:
            reply: Reply | Missed = _decode(
                body if len(body) == size else self._completed(body, size, meter)
            )
        except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
            raise garbled() from None
        self._has_spoken = True
        return reply

    def _completed(self, start: memoryview, size: int, meter: Meter) -> memoryview:
        """A message of `size` bytes, of which only the start has come."""
        body, filled = room_for(size), len(start)
        body[:filled] = start
        while filled < size:
            data = memoryview(self._read(meter))
            part, self._unread = data[: size - filled], data[size - filled :]
            body[filled : filled + len(part)] = part
            filled += len(part)
        return body

    def _read(self, meter: Meter) -> bytes:
        """Whatever comes before the next look at the child's limits, which may be nothing."""
        before = time.monotonic()
        data = self._process.read(max(self._next_check - before, 0.001))
        if data == b"":
            raise self._died()
        now = time.monotonic()
        # A late wake-up of this process is not the child's sleep.
        self._waited += min(now - before, TICK)
        if now >= self._next_check:
            waited, self._waited, self._next_check = self._waited, 0.0, now + TICK
            self._watched().check(meter, waited, silent=data is None)
        return data or b""

    def _died(self) -> Stopped:
        by_itself = self._watched().has_ended()
        code = self.close()
        if not self._has_spoken:
            raise GraderError(f"The sandbox did not start: {self._process.complaint()}")
        if code == OUT_OF_MEMORY:
            return Stopped("out of memory", f"It needed more than {self.limits.memory} MB.")
        if code >= 0:
            return Stopped("crashed", f"Python exited with code {code}.")
        if code != -_SIGKILL:
            return Stopped("crashed", f"Python crashed: {signal.strsignal(-code)}.")
        if by_itself and not self._can_signal:
            raise GraderError("Something else killed the sandbox. Is the machine out of memory?")
        return Stopped("crashed", "Python was killed, or closed the grader's channel.")

    def _watched(self) -> Watch:
        self._watch = self._watch or Watch(self._process.pid, self.limits, self._overfull)
        return self._watch

    def close(self) -> int:
        if self._exit_code is None:
            self._exit_code = -_SIGKILL
            try:
                self._exit_code = self._process.end()
            finally:
                self._clean_up()
        return self._exit_code
