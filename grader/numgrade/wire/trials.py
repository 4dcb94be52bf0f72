"""Calls that look into a program's own code, and what they send back. Experiments make them."""

from msgspec import Struct


class _Trial(Struct, frozen=True, tag=True, array_like=True):
    pass


class Trace(_Trial, frozen=True):
    """Note which lines the call runs. Its value is then a `Traced`."""


class Examine(_Trial, frozen=True):
    """Evaluate these where the call raises. Its value is then an `Examined`."""

    expressions: tuple[str, ...]


class Replace(_Trial, frozen=True):
    """Make the call with other code in a function that a `Trace` has found."""

    source: str
    line: int
    code: bytes
    seconds: float
    """Of CPU, after which the call raises `Overrun`: changed code may never end."""


Trial = Trace | Examine | Replace


class Held(Struct, frozen=True, array_like=True):
    """What a name or an expression stood for."""

    kind: str
    """"array", "int", "float", "function", "module", "raised", or else the name of its type."""
    shape: tuple[int, ...] = ()
    """For a list, tuple or dict, its length."""
    text: str = ""
    """A number, an array's type of element, a function's parameters, keys, or an exception."""


class Function(Struct, frozen=True, array_like=True):
    """One of the program's functions or methods that a call has run."""

    source: str
    first: int
    last: int
    """The last line that has code of its own."""
    owner: str
    """Its class, if it has one."""
    lines: tuple[int, ...]
    """Those that ran."""
    variables: dict[str, Held]
    """Its own and those of `self`, as its first call left them."""
    outer: dict[str, Held]
    """The global names that it mentions."""


class Raised(Struct, frozen=True, array_like=True):
    """An exception, and the last of the program's own lines that it passed through."""

    source: str
    line: int
    text: str


class Traced(Struct, frozen=True, array_like=True):
    functions: tuple[Function, ...]
    steps: int
    """How many lines were run, counting each time."""
    raised: Raised | None


class Examined(Struct, frozen=True, array_like=True):
    raised: Raised | None
    held: tuple[Held, ...] = ()
