"""The sandbox's end of the channel to the grader."""

import os
from typing import TypeVar

from msgspec import msgpack

from numgrade.wire.messages import HEADER, body_size, pieces, room_for

T = TypeVar("T")


class Channel:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self._file = open(incoming, "rb", closefd=False)  # noqa: SIM115
        self._outgoing = outgoing

    def send(self, message: object) -> None:
        for piece in pieces(message):
            data = memoryview(piece)
            while data:
                data = data[os.write(self._outgoing, data) :]

    def receive(self, decoder: msgpack.Decoder[T]) -> T:
        """Ends the process if the grader has gone."""
        header = self._file.read(HEADER)
        if len(header) < HEADER:
            os._exit(0)
        self._file.readinto(body := room_for(body_size(header)))
        return decoder.decode(body)
