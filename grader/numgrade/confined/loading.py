"""Loads a program one top-level statement at a time, so that one failure costs nothing else."""

import marshal
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from numgrade.confined.capture import describe_failure
from numgrade.confined.channel import Channel
from numgrade.wire.messages import At, Failure, Load, Loaded

MAX_FIGURE_BYTES = 4 * 2**20
_MAX_REPORTED = 50


class Loader:
    """Also the import hook through which the program's helper modules load in the same way."""

    def __init__(self, load: Load, channel: Channel, after_step: Callable[[], None]) -> None:
        self._load = load
        self._channel = channel
        self._after_step = after_step
        self._folder = os.getcwd()
        self._skip = set(load.skip)
        self._modules = {module.name: module for module in load.modules}
        self._first_step: dict[str, int] = {}
        count = 0
        for module in load.modules:
            self._first_step[module.name] = count
            count += len(module.steps)
        self._running: list[int] = []
        self._loading = False
        self._failures: list[tuple[int, Failure]] = []
        self._overwritten: list[tuple[int, str]] = []

    def load(self) -> tuple[ModuleType, Loaded]:
        name = self._load.modules[0].name
        main = sys.modules[name] = ModuleType(name)
        main.__package__ = name.rpartition(".")[0]
        if len(self._modules) > 1:
            sys.meta_path.insert(0, self)
        self._loading = True
        self.exec_module(main)
        self._loading = False
        names = tuple(name for name, value in vars(main).items() if callable(value))
        failures, overwritten = self._failures[:_MAX_REPORTED], self._overwritten[:_MAX_REPORTED]
        return main, Loaded(names, tuple(failures), tuple(overwritten), self._figures())

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        folder, file = os.path.split(os.path.join(self._folder, self._modules[name].path))
        if file == "__init__.py":
            spec.submodule_search_locations = [folder]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name, namespace = module.__name__, vars(module)
        module.__file__ = os.path.join(self._folder, self._modules[name].path)
        defined: dict[str, object] = {}
        for index, step in enumerate(self._modules[name].steps, self._first_step[name]):
            if index in self._skip:
                continue
            self._running.append(index)
            self._announce()
            try:
                exec(marshal.loads(step.code), namespace)
            except BaseException as error:
                self._failures.append((index, describe_failure(error, self._load.sources)))
            self._running.pop()
            self._after_step()
            # `accuracy = accuracy(y, p)` is an easy thing to write below a definition.
            for needed in self._load.protect:
                if callable(namespace.get(needed)):
                    defined[needed] = namespace[needed]
                elif needed in defined:
                    namespace[needed] = defined[needed]
                    self._overwritten.append((index, needed))
        self._announce()

    def _announce(self) -> None:
        if self._loading and self._running:
            self._channel.send(At(self._running[-1]))

    def _figures(self) -> dict[str, bytes]:
        figures = {}
        for name in self._load.figures:
            path = os.path.join(self._folder, f"{name}.png")
            if os.path.isfile(path) and os.path.getsize(path) <= MAX_FIGURE_BYTES:
                with open(path, "rb") as file:
                    figures[name] = file.read()
        return figures
