"""Threads that stand in for processes, which a sandboxed program may not start.

A task gets copies of its arguments, as it would in another process, and a pool runs one task at a
time. Unlike processes, tasks share the program's globals.

Each function adjusts the module that it is given, and imports what it needs only then.
"""

import os
from copy import deepcopy
from types import SimpleNamespace
from typing import Any

from numgrade.confined.imports import Adjustment

CORES = 4
"""What a program is told, on any machine. It sizes its pools by this."""
_MAX_WORKERS = 16


def _copied(value: Any) -> Any:
    try:
        return deepcopy(value)
    except (TypeError, RuntimeError):  # such as an open file, which a forked process inherits
        return tuple(map(_copied, value)) if type(value) is tuple else value


def _shared(self: object, memo: object) -> object:
    """The `__deepcopy__` of something that processes have in common."""
    return self


class _Semaphore:
    """The system's semaphore, on which multiprocessing builds its locks, events and queues."""

    SEM_VALUE_MAX = 2**31 - 1
    name = handle = None

    def __init__(self, kind: int, value: int, maxvalue: int, *naming: object) -> None:
        import threading

        self.maxvalue = maxvalue
        self._recursive = kind == 0
        self._semaphore = threading.Semaphore(value)
        self._thread = threading.get_ident
        self._owner = self._held = 0

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        again = self._recursive and self._is_mine()
        if not again and not self._semaphore.acquire(block, timeout if block else None):
            return False
        self._owner = self._thread()
        self._held += 1
        return True

    def release(self, *exception: object) -> None:
        self._held -= 1
        if not (self._recursive and self._held):
            self._semaphore.release()

    __enter__, __exit__ = acquire, release

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._held > 0 and self._owner == self._thread()

    def _get_value(self) -> int:
        return self._semaphore._value

    def _is_zero(self) -> bool:
        return not self._get_value()


class _Started:
    """A `multiprocessing.Process` that has been started."""

    def __init__(self, process: Any) -> None:
        import threading

        self.pid = os.getpid()
        self.returncode: int | None = None
        self.sentinel = None
        self._ended = threading.Event()
        process._args, process._kwargs = _copied((process._args, process._kwargs))
        # `start` goes on to delete the target and the arguments from the original.
        twin = object.__new__(type(process))
        vars(twin).update(vars(process))
        threading.Thread(target=self._run, args=(twin,), daemon=True).start()

    def _run(self, process: Any) -> None:
        code = 1
        try:
            process.run()
            code = 0
        finally:
            self.terminate(code)

    def poll(self) -> int | None:
        return self.returncode

    def wait(self, timeout: float | None = None) -> int | None:
        self._ended.wait(timeout)
        return self.returncode

    def terminate(self, code: int = -15) -> None:
        """A thread cannot be stopped, so it is only no longer waited for."""
        if self.returncode is None:
            self.returncode = code
        self._ended.set()

    kill = close = terminate


class _Manager(SimpleNamespace):
    """A `multiprocessing.Manager`. Threads need no server to share a list."""

    def __init__(self) -> None:
        from multiprocessing import dummy

        def shared(kind: type) -> type:
            return type(kind.__name__, (kind,), {"__deepcopy__": _shared})

        kinds = (list, dict, dummy.Queue, dummy.Value, dummy.Namespace)
        super().__init__(**vars(dummy) | {kind.__name__: shared(kind) for kind in kinds})

    def __enter__(self) -> "_Manager":
        return self

    def __exit__(self, *exception: object) -> None:
        return None


def _processes(context: Any) -> None:
    for kind in vars(context).values():
        if isinstance(kind, type) and issubclass(kind, context.process.BaseProcess):
            kind._Popen = _Started  # type: ignore[attr-defined]
    context.BaseContext.Manager = staticmethod(_Manager)


def _locks(synchronize: Any) -> None:
    synchronize._multiprocessing = SimpleNamespace(SemLock=_Semaphore)


def _pipes(connection: Any) -> None:
    def duplicate(end: Any, memo: object) -> Any:
        return type(end)(os.dup(end.fileno()), end.readable, end.writable)

    connection.Connection.__deepcopy__ = duplicate


def _shared_values(sharedctypes: Any) -> None:
    sharedctypes.heap.Arena._dir_candidates = []  # /dev/shm is outside the working folder


def _pools(pool: Any) -> None:
    threaded = pool.ThreadPool.__init__

    def with_few_threads(self: Any, processes: int | None = None, *more: Any, **named: Any) -> None:
        threaded(self, processes and min(processes, _MAX_WORKERS), *more, **named)

    class Pool(pool.ThreadPool):  # type: ignore[misc]
        def __init__(
            self,
            processes: Any = None,
            initializer: Any = None,
            initargs: Any = (),
            *_: Any,
            **__: Any,
        ) -> None:
            super().__init__(1, initializer, _copied(initargs))

        def _setup_queues(self) -> None:
            super()._setup_queues()
            self._quick_put = lambda task: self._inqueue.put(_copied(task))

    pool.ThreadPool.__init__ = with_few_threads
    pool.Pool.__new__ = lambda kind, *_, **__: object.__new__(Pool if kind is pool.Pool else kind)


def _executors(process: Any) -> None:
    from concurrent.futures.thread import ThreadPoolExecutor

    class ProcessPoolExecutor(ThreadPoolExecutor):
        def __init__(
            self,
            max_workers: Any = None,
            mp_context: Any = None,
            initializer: Any = None,
            initargs: Any = (),
            **_: Any,
        ) -> None:
            super().__init__(1, "", initializer, _copied(initargs))

        def submit(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
            function, arguments, keywords = _copied((function, arguments, keywords))
            return super().submit(function, *arguments, **keywords)

    process.ProcessPoolExecutor = ProcessPoolExecutor


def _data_loaders(dataloader: Any) -> None:
    original = dataloader.DataLoader.__init__

    def without_workers(self: Any, *arguments: Any, **keywords: Any) -> None:
        original(self, *arguments, **keywords)
        vars(self).update(num_workers=0, timeout=0, persistent_workers=False)

    dataloader.DataLoader.__init__ = without_workers


ADJUSTMENTS: dict[str, Adjustment] = {
    "multiprocessing.context": _processes,
    "multiprocessing.synchronize": _locks,
    "multiprocessing.connection": _pipes,
    "multiprocessing.sharedctypes": _shared_values,
    "multiprocessing.pool": _pools,
    "concurrent.futures.process": _executors,
    "torch.utils.data.dataloader": _data_loaders,
}
