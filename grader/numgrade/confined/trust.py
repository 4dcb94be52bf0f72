"""What an exact test may leave to a student's objects: no more than it left to the reference's.

An object can answer anything to `x - 3` or `x.equals(y)`. So the reference's run records which
operations its objects were asked, and which origins gave only data. An origin is the name of a
variable or an attribute, then the operations that followed, such as a call.
"""

from itertools import chain, repeat
from typing import Any

from numgrade.confined.remote import Remote

Origin = tuple[str, ...]
_DEEPEST = 8


class Trust:
    def __init__(self, allowed: tuple[str, ...] | None) -> None:
        """`allowed` is what `needed` came to on the reference, or None to allow anything."""
        self._allowed = allowed
        self._operations: set[str] = set()
        self._origins: set[Origin] = set()
        self._gave_objects: set[Origin] = set()

    def needed(self) -> tuple[str, ...]:
        return tuple(sorted({*self._operations, *map(_data, self._origins - self._gave_objects)}))

    def allows(self, operation: str, operands: tuple[Any, ...]) -> bool:
        self._operations.add(operation)
        known = self._allowed is None or operation in self._allowed
        return known and not any(map(_stands_for_data, operands))

    def result_of(self, operation: str, operands: tuple[Any, ...], value: Any) -> Any:
        """`value`, traced to the operation that gave it."""
        before = next((vars(o).get("__origin__", ()) for o in operands if _is_object(o)), ())
        origin = (operands[1],) if operation == "getattr" else (*before, operation)[-_DEEPEST:]
        return self.traced(value, origin, any(map(_stands_for_data, operands)))

    def traced(self, value: Any, origin: Origin, for_data: bool = False) -> Any:
        """`value`, in which each object knows its origin and whether it stands for data."""
        self._origins.add(origin)
        for_data = for_data or _data(origin) in (self._allowed or ())
        if type(value) is tuple:  # a record, such as a model and its score
            parts = zip(value, chain("012345", repeat("item")), strict=False)
            return tuple(self.traced(part, (*origin, name), for_data) for part, name in parts)
        if type(value) in (list, dict):
            for key in value if type(value) is dict else range(len(value)):
                if type(value[key]) in (tuple, list, dict) or _is_object(value[key]):
                    value[key] = self.traced(value[key], (*origin, "item"), for_data)
        elif _is_object(value):
            self._gave_objects.update(origin[: end + 1] for end in range(len(origin)))
            if for_data:  # a twin, since a `fit` may return the model that the test goes on with
                state, value = vars(value), object.__new__(type(value))
                vars(value).update(state, __for_data__=True)
            vars(value)["__origin__"] = origin
        return value


def _data(origin: Origin) -> str:
    return " ".join(("data from", *origin))


def _is_object(value: Any) -> bool:
    return issubclass(type(value), Remote)


def _stands_for_data(value: Any) -> bool:
    return _is_object(value) and "__for_data__" in vars(value)
