"""Two ways to get a process: forked from a warm parent, or a fresh interpreter."""

import contextlib
import os
import queue
import select
import signal
import socket
import sys
import threading
from collections import deque
from typing import IO, Protocol

import msgspec

from numgrade.errors import GraderError
from numgrade.sandbox.interpreter import Interpreter
from numgrade.wire.messages import HEADER, Clone, Reap, Start, Walls, body_size, frame

_CHUNK = 2**16


class Process(Protocol):
    pid: int

    def send(self, data: bytes | bytearray) -> None:
        """Never blocks, however little the process reads."""

    def read(self, timeout: float) -> bytes | None:
        """None if nothing came in time; empty once the process has closed its end."""

    def end(self) -> int:
        """Kills it if it still runs, and gives its exit code."""

    def complaint(self) -> str:
        """The last that the interpreter wrote to stderr before any program ran."""


class WarmParent:
    """A process that has imported libraries and forks children. It never holds a program."""

    def __init__(self, control: socket.socket, interpreter: Interpreter, is_clone: bool) -> None:
        self._control = control
        self._interpreter = interpreter
        self._is_clone = is_clone
        self.complaint = interpreter.complaint
        self.children = 0
        self.closed = False

    @classmethod
    def fresh(cls, walls: Walls, interpreter: Interpreter) -> "WarmParent":
        assert interpreter.control
        with contextlib.suppress(OSError):  # if it has died, the first request will say why
            interpreter.control.send(frame(walls))
        return cls(interpreter.control, interpreter, is_clone=False)

    def clone(self, preload: tuple[str, ...]) -> "WarmParent | None":
        """A fork of it, which goes on to import `preload`. None if it has died."""
        control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs, contextlib.suppress(OSError):
            socket.send_fds(self._control, [frame(Clone(preload))], [theirs.fileno()])
        if not (pid := int.from_bytes(control.recv(4), "little")):
            control.close()
            return None
        with contextlib.suppress(OSError):  # it runs where and how the worker that asked does
            os.sched_setaffinity(pid, os.sched_getaffinity(0))
            os.sched_setscheduler(pid, os.sched_getscheduler(0), os.sched_getparam(0))
        return WarmParent(control, self._interpreter, is_clone=True)

    def request(self, message: Start | Reap, *descriptors: int) -> int:
        try:
            socket.send_fds(self._control, [frame(message)], descriptors)
            reply = self._control.recv(4)
        except OSError:
            reply = b""
        if not reply:
            self.close()
            raise GraderError(f"The sandbox stopped: {self.complaint()}")
        return int.from_bytes(reply, "little", signed=True)

    def close(self) -> None:
        """It ends its children and then itself. Only the children are waited for."""
        self.closed = True
        with self._control, contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
            while self.children and self._control.recv(4):
                pass
        if not self._is_clone:
            self._interpreter.popen.kill()  # it may be in the middle of a slow import
            self._interpreter.popen.wait()


class Forked:
    def __init__(self, parent: WarmParent, start: Start) -> None:
        self._parent = parent
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.pid = parent.request(start, theirs.fileno())
        parent.children += 1
        self._socket.setblocking(False)
        self._poll = select.poll()
        self._poll.register(self._socket, select.POLLIN)
        self._unsent: deque[memoryview] = deque()

    def send(self, data: bytes | bytearray) -> None:
        self._unsent.append(memoryview(data))
        self._flush()

    def _flush(self) -> None:
        try:
            while self._unsent:
                self._unsent[0] = self._unsent[0][self._socket.send(self._unsent[0]) :]
                if not self._unsent[0]:
                    self._unsent.popleft()
        except BlockingIOError:
            pass
        except OSError:  # it has died, which `read` will find
            self._unsent.clear()
        self._poll.modify(self._socket, select.POLLIN | (select.POLLOUT if self._unsent else 0))

    def read(self, timeout: float) -> bytes | None:
        if not self._poll.poll(timeout * 1000):
            return None
        if self._unsent:
            self._flush()
        try:
            return self._socket.recv(_CHUNK)
        except BlockingIOError:
            return None
        except OSError:
            return b""

    def end(self) -> int:
        try:
            return self._parent.request(Reap(self.pid))
        finally:
            self._parent.children -= 1
            self._socket.close()

    def complaint(self) -> str:
        return self._parent.complaint()


class Spawned:
    """Uses only what Windows has: pipes, and a thread for each."""

    def __init__(self, walls: Walls, interpreter: Interpreter) -> None:
        self.popen, self.complaint = interpreter.popen, interpreter.complaint
        self._walls = walls
        self._outbox: queue.Queue[bytes | bytearray] = queue.Queue()
        self._inbox: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._ended = False
        self.pid = 0

    def begin(self, start: Start) -> None:
        assert self.popen.stdin and self.popen.stdout
        size = body_size(self.popen.stdout.read(HEADER))
        if not size:
            self.end()
            raise GraderError(f"The sandbox did not start: {self.complaint()}")
        self.pid = msgspec.msgpack.decode(self.popen.stdout.read(size), type=int)
        threading.Thread(target=self._write, args=(self.popen.stdin,), daemon=True).start()
        threading.Thread(target=self._read, args=(self.popen.stdout,), daemon=True).start()
        self.send(frame(self._walls, start))

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while data := self._outbox.get():
                pipe.write(data)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self._ended:
                data = os.read(pipe.fileno(), _CHUNK)
                self._inbox.put(data)
                if not data:
                    return

    def send(self, data: bytes | bytearray) -> None:
        self._outbox.put(data)

    def read(self, timeout: float) -> bytes | None:
        try:
            return self._inbox.get(timeout=timeout)
        except queue.Empty:
            return None

    def end(self) -> int:
        self._ended = True
        self._outbox.put(bytearray())
        self.read(0)  # makes room, in case the reading thread waits for it
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.kill()
        return self.popen.wait()
