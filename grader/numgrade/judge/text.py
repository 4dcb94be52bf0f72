"""Text as an answer: words, a choice, or what a function printed."""

import re
from typing import Any

import numpy as np

from numgrade.judge.labels import key
from numgrade.judge.numbers import Array
from numgrade.wire.codecs.frames import Frame

_NUMBER = r"((?:[-+] ?)?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
_NUMPY_REPR = r"np\.(?:float|int)\d+\(([^()]{1,40})\)"
_BETWEEN_CHOICES = r"(?:[\s,;&+/()\[\].]|\band\b)+"


def folded(text: str) -> str:
    """Without capitals or spacing."""
    return "".join(text.casefold().split())


def words_and_numbers(text: str) -> tuple[list[str], Array]:
    """The numbers in printed text, and the text between them without its spacing."""
    pieces = re.split(_NUMBER, re.sub(_NUMPY_REPR, r"\1", " ".join(text.split())))
    pieces = [piece.replace(" ", "") for piece in pieces]
    numbers = np.array([float(piece) for piece in pieces[1::2]])
    whole = all(piece.lstrip("+-").isdigit() and len(piece) < 16 for piece in pieces[1::2])
    return pieces[::2], numbers.astype(int) if whole else numbers


def chosen(value: Any, choices: tuple[str, ...]) -> frozenset[str] | None:
    """Which of `choices` an answer picks: "b", "(B)", "A, C", "ac" or [1, 3]. None if unclear."""
    known = {folded(choice): choice for choice in choices}
    if isinstance(value, Frame) and len(value.columns) == 1:
        value = value.columns[0].values
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple | set | frozenset):
        each = [chosen(item, choices) for item in value]
        return None if None in each else frozenset().union(*filter(None, each))
    label = key(value)
    text = f"{label:g}" if isinstance(label, float) else str(label)
    if text in choices:
        return frozenset([text])
    words = [word for word in re.split(_BETWEEN_CHOICES, text.casefold()) if word]
    letters = list("".join(words)) if all(len(c) == 1 and c.isalpha() for c in known) else []
    for picked in ([folded(text)], [folded(text).strip("().")], words, letters):
        if picked and len(set(picked)) == len(picked) and known.keys() >= set(picked):
            return frozenset(known[word] for word in picked)
    return None
