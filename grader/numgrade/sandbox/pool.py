"""A sandbox: warm parents, and a private folder for their children to work in."""

import contextlib
import functools
import itertools
import os
import random
import shutil
import tempfile
import time
from collections.abc import Callable
from errno import ENOSPC
from typing import Protocol, TypeVar, cast

from numgrade.errors import GraderError
from numgrade.records.suite import Limits
from numgrade.sandbox import scratch
from numgrade.sandbox.child import Child, Incidents
from numgrade.sandbox.interpreter import Interpreter, can_fork, readable
from numgrade.sandbox.preloading import packages_of, preloads
from numgrade.sandbox.processes import Forked, Process, Spawned, WarmParent
from numgrade.wire.messages import Mode, Start, Walls
from numgrade.wire.program import Program

_MAX_WARM_PARENTS = 12


class Resident(Protocol):
    def close(self) -> None: ...


R = TypeVar("R", bound=Resident)


class Sandbox:
    """Starts warming up when it is made. The default mode applies limits and confines nothing."""

    def __init__(
        self,
        mode: Mode = "limits",
        origin: "Sandbox | None" = None,
        started: Interpreter | None = None,
    ) -> None:
        """`origin` is that of the process which forked this one. Its warm parents are cloned.

        `started` is an interpreter that has been given a head start.
        """
        self.mode = mode
        seccomp = _seccomp_filter() if mode in ("landlock", "uid") else b""
        above = origin.folder if origin else None
        self.folder: str = os.path.realpath(tempfile.mkdtemp(prefix="numgrade-", dir=above))
        shared = os.path.join(above or self.folder, "shared")
        os.makedirs(shared, exist_ok=True)
        if mode == "uid":
            os.chmod(self.folder, 0o711)
            os.chmod(shared, 0o711)
        self._shared = None if mode == "limits" else scratch.SharedFiles(shared)
        self._walls = Walls(
            mode, self.folder, () if mode == "limits" else readable(shared), seccomp
        )
        self.incidents = Incidents()
        """Of the children started since this was last replaced."""
        self._numbers = itertools.count()
        self._forks = can_fork()
        self._parents: dict[tuple[str, ...], WarmParent] = {}
        self._inherited = origin._parents if origin else {}
        self._spare: Spawned | None = None
        self._residents: dict[str, tuple[object, Resident]] = {}
        if not self._forks:
            self._spare = Spawned(self._walls, started or Interpreter())
        elif not origin:
            self._parents[()] = WarmParent.fresh(self._walls, started or Interpreter())

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def resident(self, role: str, key: object, make: Callable[[], R]) -> R:
        """What serves in a role across submissions. Another `key` ends it, and makes another."""
        if role not in self._residents or self._residents[role][0] != key:
            self._end(role)
            self._residents[role] = key, make()
        return cast(R, self._residents[role][1])

    def _end(self, role: str) -> None:
        if role in self._residents:
            with contextlib.suppress(GraderError):  # its parent has gone, and so it has too
                self._residents.pop(role)[1].close()

    def close(self) -> None:
        for role in list(self._residents):
            self._end(role)
        while self._parents:
            self._parents.popitem()[1].close()
        if self._spare:
            self._spare.end()
            self._spare = None
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(
        self, program: Program, provided: dict[str, bytes], limits: Limits, trusted: bool = False
    ) -> Child:
        """A new process in a new folder that holds the program's files and the `provided` ones."""
        folder = os.path.join(self.folder, str(next(self._numbers)))
        uid = _unused_uid() if self.mode == "uid" and not trusted else None
        # Every child can read the shared folder, so only what students may see can go there.
        try:
            scratch.lay_out(folder, program.files, provided, None if trusted else self._shared)
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)  # or it would fill the disk for everyone
            raise GraderError(scratch.DISK_FULL if error.errno == ENOSPC else str(error)) from None
        if program.home:  # it may hold only the notebook, which is not laid out
            os.makedirs(os.path.join(folder, program.home), exist_ok=True)
        if uid is not None:
            scratch.give_to(folder, uid)
        started = time.time()
        start = Start(folder, limits.memory, preloads(program, provided, trusted), trusted, uid)

        incidents = self.incidents

        def clean_up() -> None:
            incidents.disk_full |= scratch.disk_is_full(self.folder)
            with contextlib.suppress(OSError):  # `close` has another try
                scratch.remove(folder)
            if uid is not None:
                scratch.sweep(uid, started)

        contents = [*program.files.values(), *provided.values()]
        overfull = functools.partial(
            scratch.overfull, folder, len(contents), sum(map(len, contents))
        )
        can_signal = trusted or not self._walls.filter
        return Child(self._process(start), limits, overfull, clean_up, can_signal, incidents)

    def _process(self, start: Start) -> Process:
        if self._forks:
            return Forked(self._parent(start.preload), start)
        process, self._spare = self._spare or Spawned(self._walls, Interpreter()), None
        process.begin(start)
        return process

    def _parent(self, preload: tuple[str, ...]) -> WarmParent:
        """One for each set of packages, since a larger parent takes longer to fork.

        Each is a clone of the one that lacks its last package, so that they share their imports.
        """
        key = packages_of(preload) if self.mode != "limits" else ()
        parent = self._parents.pop(key, None)
        if parent is None or parent.closed:
            parent = self._inherited[key].clone(preload) if key in self._inherited else None
            if key and not parent:
                fewer = tuple(name for name in preload if name.partition(".")[0] != key[-1])
                parent = self._parent(fewer).clone(preload)
            parent = parent or WarmParent.fresh(self._walls, Interpreter())
            idle = [other for other, warm in self._parents.items() if other and not warm.children]
            if idle and len(self._parents) >= _MAX_WARM_PARENTS:
                self._parents.pop(idle[0]).close()
        self._parents[key] = parent
        return parent


def _seccomp_filter() -> bytes:
    try:
        from numgrade.sandbox.syscalls import compiled_filter
    except RuntimeError:
        raise GraderError(
            "The sandbox needs libseccomp. Install it, as in `apt install libseccomp2`."
        ) from None
    return compiled_filter()


def _unused_uid() -> int:
    """Its own for each child, so that file modes keep them from each other too."""
    import pwd

    while True:
        uid = random.SystemRandom().randrange(20_000, 60_000)
        try:
            pwd.getpwuid(uid)
        except KeyError:
            return uid
