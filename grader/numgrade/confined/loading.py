"""Loads a program one top-level statement at a time, so that one failure costs nothing else."""

import marshal
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from numgrade.confined import habitat, pictures, seeds
from numgrade.confined.capture import describe_failure
from numgrade.confined.channel import Channel
from numgrade.wire.messages import At, Failure, Load, Loaded
from numgrade.wire.program import Step

MAX_FIGURE_BYTES = 4 * 2**20
_MAX_REPORTED = 50
_MAX_NAMES = 5000


class Loader:
    """Runs a program's steps. It is also the import hook that loads its helper modules."""

    def __init__(
        self, load: Load, channel: Channel, after_step: Callable[[int, ModuleType], None]
    ) -> None:
        self._load = load
        self._channel = channel
        self._after_step = after_step
        self.root = os.getcwd()
        self._skip = set(load.skip)
        self._modules = {module.name: module for module in load.modules}
        self._first_step: dict[str, int] = {}
        count = 0
        for module in load.modules:
            self._first_step[module.name] = count
            count += len(module.steps)
        self._running: list[int] = []
        self._failures: list[tuple[int, Failure]] = []
        self._overwritten: list[tuple[int, str]] = []
        self._answers: dict[str, dict[str, object]] = {name: {} for name in self._modules}
        """By module, the student's own latest version of each function or class asked for."""
        self._apart: dict[str, dict[str, Any]] = {}
        """The globals of each script that a notebook has run."""
        self._place = 0
        self._cell = ""
        self._loading = False
        self._undo: list[Callable[[], object]] = []
        """What puts things back as the main module's last statement left them."""

        name = load.modules[0].name
        self.main = sys.modules[name] = ModuleType(name)
        self.main.__package__ = name.rpartition(".")[0]
        sys.modules["__main__"] = self.main  # where a pickle looks for the student's classes
        if len(self._modules) > 1:
            sys.meta_path.insert(0, self)
        sys.path[1:1] = (os.path.join(self.root, root) for root in load.roots)
        if load.home:
            os.chdir(load.home)
            sys.path.insert(0, os.getcwd())
        self._home = os.getcwd()

    def run_to(self, place: int | None) -> Loaded:
        """Goes on until `place` of the main module's statements have run, or all of them."""
        while self._undo:
            self._undo.pop()()
        total = len(self._load.modules[0].steps)
        start, self._place = self._place, total if place is None else place
        self._loading = pictures.loading = True
        self._run(self.main, range(start, self._place))
        self._loading = pictures.loading = False
        answers = self._answers[self._load.modules[0].name]
        if self._place < total:  # the cases asked here must not change what later cells get
            namespace = vars(self.main)
            later = {n: namespace[n] for n in answers if n in namespace}
            self._undo = [seeds.snapshot(), lambda: namespace.update(later)]
        vars(self.main).update(answers)
        failures, overwritten = self._failures[:_MAX_REPORTED], self._overwritten[:_MAX_REPORTED]
        return Loaded(self._names(), tuple(failures), tuple(overwritten), self._figures())

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._modules:
            # The folder of a package may not have been handed in with its modules.
            holds_some = any(module.startswith(f"{name}.") for module in self._modules)
            if holds_some and PathFinder.find_spec(name, path) is None:
                return ModuleSpec(name, None, is_package=True)
            return None
        spec = ModuleSpec(name, self)  # type: ignore[arg-type]
        folder, file = os.path.split(os.path.join(self.root, self._modules[name].path))
        if file == "__init__.py":
            spec.submodule_search_locations = [folder]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._run(module, range(len(self._modules[module.__name__].steps)))
        vars(module).update(self._answers[module.__name__])

    def _run(self, module: ModuleType, numbers: range) -> None:
        name = self._load.modules[0].name if module is self.main else module.__name__
        namespace, answers = vars(module), self._answers[name]
        module.__file__ = os.path.join(self.root, self._modules[name].path)
        for number in numbers:
            step, index = self._modules[name].steps[number], self._first_step[name] + number
            if step.code and index not in self._skip:
                if module is self.main and step.source != self._cell:
                    self._cell = step.source
                    pictures.finish()
                before = {answer: namespace.get(answer) for answer in answers}
                self._running.append(index)
                self._announce()
                try:
                    self._execute(step, namespace)
                except BaseException as error:
                    self._failures.append((index, describe_failure(error, self._load.sources)))
                self._running.pop()
                for answer in {*answers, *step.defines}:
                    if (value := namespace.get(answer)) is before.get(answer):
                        continue
                    if self._is_own(value):
                        answers[answer] = value
                    elif answer in answers:
                        self._overwritten.append((index, answer))
            self._after_step(index, module)
        self._announce()

    def _execute(self, step: Step, namespace: dict[str, Any]) -> None:
        code = marshal.loads(step.code)
        if not step.apart:
            habitat.execute(code, namespace)
            return
        file = os.path.join(self.root, step.source)
        own = self._apart.setdefault(step.source, {**namespace, "__file__": file})
        before = dict(own)
        habitat.execute(code, own)
        named = own.keys() & code.co_names
        namespace.update({k: v for k, v in own.items() if k in named or v is not before.get(k)})

    def _is_own(self, value: Any) -> bool:
        """Whether a value is a function or class of the student's own.

        Not so after `accuracy = accuracy(y, p)`, or `from sklearn.metrics import accuracy`.
        """
        if not callable(value):
            return False
        home = getattr(value, "__module__", None) or "numpy"  # its ufuncs may name no module
        if not isinstance(home, str) or home in self._modules:
            return True
        members = getattr(sys.modules.get(home), "__dict__", {})
        return not any(member is value for member in members.values())

    def _announce(self) -> None:
        if self._loading and self._running:
            self._channel.send(At(self._running[-1]))

    def _names(self) -> tuple[str, ...]:
        names = list(vars(self.main))
        for module in list(self._modules)[1:]:
            names += (f"{module}.{n}" for n in getattr(sys.modules.get(module), "__dict__", ()))
        return tuple(name for name in names if str(name)[-2:] != "__")[-_MAX_NAMES:]

    def _figures(self) -> dict[str, bytes]:
        figures = {}
        for name in self._load.figures:
            path = os.path.join(self._home, f"{name}.png")
            if os.path.isfile(path) and os.path.getsize(path) <= MAX_FIGURE_BYTES:
                with open(path, "rb") as file:
                    figures[name] = file.read()
        return figures
