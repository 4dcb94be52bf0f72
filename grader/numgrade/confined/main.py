"""The entry point of a sandbox's interpreter."""

import functools
import gc
import os
import sys
from collections.abc import Callable

import msgspec

from numgrade.confined import habitat, incidents, paths
from numgrade.confined.channel import Channel
from numgrade.confined.server import Server
from numgrade.confined.walls import Builder
from numgrade.wire.messages import Load, Missed, Start, Walls
from numgrade.wire.values import clean

_LOAD = msgspec.msgpack.Decoder(Load)


def serve(channel: Channel, folder: str) -> None:
    load = channel.receive(_LOAD)
    server = Server(load, channel)
    if load.tests:
        from numgrade.confined.tests import host_tests

        host_tests(load.tests, server)
    else:
        paths.enter(folder)  # for the reference too, which may have been written in Colab
        server.load_program()
        server.answer_calls()


def _become_child(builder: Builder, null: int, start: Start, channel: Channel) -> None:
    habitat.enter(start.folder)
    builder.build(start)
    if not start.trusted:
        incidents.listener = lambda what: channel.send(Missed(clean(what)))
    gc.enable()  # it was off while the libraries loaded
    os.dup2(null, 2)  # until here, the grader wants to hear of faults
    serve(channel, start.folder)


def main() -> None:
    (role,) = sys.argv[1:]
    # Take the pipes off the standard streams, where any print or C library could write to them.
    incoming, outgoing = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):
        os.dup2(null, descriptor)
    habitat.prepare()

    def settle(walls: Walls) -> Callable[[Start, Channel], None]:
        os.chdir(walls.folder)
        return functools.partial(_become_child, Builder(walls), null)

    if role == "parent":
        from numgrade.confined.parent import fork_on_request

        os.close(outgoing)
        fork_on_request(incoming, settle)
    else:
        channel = Channel(incoming, outgoing)
        channel.send(os.getpid())  # on Windows the process that was started is only a launcher
        become_child = settle(channel.receive(msgspec.msgpack.Decoder(Walls)))
        start = channel.receive(msgspec.msgpack.Decoder(Start))
        habitat.preload(start.preload)
        become_child(start, channel)
    os._exit(0)
