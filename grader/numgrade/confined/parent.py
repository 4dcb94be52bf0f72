"""The warm parent: forks a child on request, and ends it on request."""

import contextlib
import gc
import itertools
import os
import signal
import socket
import traceback
from collections.abc import Callable

from msgspec import msgpack

from numgrade.confined import habitat
from numgrade.confined.channel import Channel
from numgrade.confined.rehearsal import rehearse
from numgrade.wire.messages import HEADER, Reap, Start

_REHEARSE_AT = 2
"""A parent that forks only once or twice would not earn the time back."""


def fork_on_request(channel: Channel, become_child: Callable[[Start, Channel], None]) -> None:
    """A child is not reaped until asked, so its id cannot pass to another process meanwhile."""
    descriptor, *spare = channel.descriptors
    os.close(*spare)
    control = socket.socket(fileno=descriptor)
    decoder = msgpack.Decoder(Start | Reap)
    children: set[int] = set()
    forks = itertools.count()
    try:
        while True:
            data, descriptors, _, _ = socket.recv_fds(control, 16384, 1)
            if not data:
                return
            request = decoder.decode(data[HEADER:])
            if isinstance(request, Reap):
                children.discard(request.pid)
                reply = _end(request.pid)
            else:
                habitat.preload(request.preload)
                if next(forks) == _REHEARSE_AT:
                    rehearse()
                gc.freeze()  # a collection in the child would copy every page of the parent's
                reply = os.fork()
                if reply == 0:
                    control.close()
                    _run_child(request, descriptors[0], become_child)
                children.add(reply)
                os.close(descriptors[0])
            control.send(reply.to_bytes(4, "little", signed=True))
    except ConnectionError:
        return
    finally:
        for pid in children:
            _end(pid)


def _run_child(start: Start, descriptor: int, become: Callable[[Start, Channel], None]) -> None:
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
