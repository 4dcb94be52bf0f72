"""Adjusts a library just after it is imported, so a program that never uses it pays nothing."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

Adjustment = Callable[[Any], None]


class AfterImport:
    """An import hook. Each adjustment is given its module, once that has run."""

    def __init__(self, adjustments: dict[str, Adjustment]) -> None:
        self._adjustments = adjustments

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        for name in self._adjustments.keys() & sys.modules.keys():
            self._adjustments[name](sys.modules[name])

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self._adjustments else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_adjust(module: ModuleType) -> None:
                run(module)
                self._adjustments[name](module)

            vars(spec.loader)["exec_module"] = run_and_adjust
        return spec
