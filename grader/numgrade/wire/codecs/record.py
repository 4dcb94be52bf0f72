"""The base of every codec's record."""

from typing import Any

import numpy as np
from msgspec import Struct


class Record(Struct, frozen=True):
    def revive(self) -> Any:
        """The library's own object."""
        raise NotImplementedError

    def library(self) -> str:
        """The module that `revive` imports, if it is not part of Python or NumPy."""
        return ""


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"not {what}")


def is_numeric(value: object) -> bool:
    return type(value) is np.ndarray and value.dtype.kind in "biufc"


def objects(items: list[Any]) -> Any:
    """A flat array of these items, even if they are sequences themselves."""
    return np.fromiter(items, dtype=object, count=len(items))


def revived(value: Any) -> Any:
    """A record's field with the records inside it revived."""
    if isinstance(value, Record):
        return value.revive()
    if type(value) in (list, tuple, set):
        return type(value)(map(revived, value))
    if type(value) is dict:
        return {revived(key): revived(item) for key, item in value.items()}
    if type(value) is np.ndarray and value.dtype == object:
        return objects([revived(item) for item in value.flat]).reshape(value.shape)
    return value
