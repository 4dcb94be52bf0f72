"""The warm parent: forks a child or a clone of itself, and ends a child, on request."""

import contextlib
import gc
import itertools
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable

from msgspec import msgpack

from numgrade.confined import habitat
from numgrade.confined.channel import Channel
from numgrade.confined.rehearsal import rehearse
from numgrade.wire.messages import HEADER, Clone, Reap, Start, Walls

BecomeChild = Callable[[Start, Channel], None]
_REHEARSE_AT = 2
"""A parent that forks only once or twice would not earn the time back."""


def fork_on_request(descriptor: int, settle: Callable[[Walls], BecomeChild]) -> None:
    """A child is not reaped until asked, so its id cannot pass to another process meanwhile."""
    control = socket.socket(fileno=descriptor)
    decoder = msgpack.Decoder(Walls | Start | Reap | Clone)
    children: set[int] = set()
    clones: list[int] = []
    forks, rehearsed_with = itertools.count(), 0
    try:
        while True:
            data, descriptors, _, _ = socket.recv_fds(control, 2**16, 1)
            if not data:
                return
            match request := decoder.decode(data[HEADER:]):
                case Walls():
                    become_child = settle(request)
                case Start(preload=preload):
                    habitat.preload(preload)
                    if next(forks) >= _REHEARSE_AT and len(sys.modules) != rehearsed_with:
                        rehearse()
                        rehearsed_with = len(sys.modules)
                    gc.freeze()  # a collection in the child would copy every page of the parent's
                    if (pid := os.fork()) == 0:
                        control.close()
                        _run_child(request, descriptors[0], become_child)
                    children.add(pid)
                    os.close(descriptors[0])
                    _reply(control, pid)
                case Reap(pid):
                    code = _end(pid) if pid in children else -signal.SIGKILL
                    children.discard(pid)
                    _reply(control, code)
                case Clone(preload):
                    clones = [pid for pid in clones if os.waitpid(pid, os.WNOHANG)[0] == 0]
                    if pid := os.fork():
                        clones.append(pid)
                        os.close(descriptors[0])
                    else:  # the clone answers on its own socket, as workers share its origin's
                        control.close()
                        control, children, clones = socket.socket(fileno=descriptors[0]), set(), []
                        _reply(control, os.getpid())
                        habitat.preload(preload)
    except ConnectionError:
        return
    finally:
        for pid in children:
            _end(pid)


def _reply(control: socket.socket, number: int) -> None:
    control.send(number.to_bytes(4, "little", signed=True))


def _run_child(start: Start, descriptor: int, become: BecomeChild) -> None:
    try:
        os.setpgid(0, 0)
        become(start, Channel(descriptor, descriptor))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _end(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
