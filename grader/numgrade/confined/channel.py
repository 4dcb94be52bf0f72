"""The sandbox's end of the channel to the grader."""

import os
from typing import TypeVar

import numpy as np
from msgspec import msgpack

from numgrade.wire.messages import HEADER, body_size, pieces
from numgrade.wire.values import LARGE

T = TypeVar("T")


class Channel:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self.descriptors = {incoming, outgoing}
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
        if (size := body_size(header)) < LARGE:
            return decoder.decode(self._file.read(size))
        body = np.empty(size, np.uint8).data  # NumPy asks for huge pages, which fill faster
        self._file.readinto(body)
        return decoder.decode(body)
