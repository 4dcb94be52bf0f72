"""Stands in for `google.colab`. Drive is already "mounted": `paths` finds its files by name."""

import os
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


def _nothing(*arguments: object, **keywords: object) -> None:
    return None


def _upload(*arguments: object) -> dict[str, bytes]:
    """As if the student had picked every data file in the working folder."""
    uploaded = {}
    for name in sorted(os.listdir()):
        if os.path.isfile(name) and not name.endswith((".py", ".ipynb")):
            with open(name, "rb") as file:
                uploaded[name] = file.read()
    return uploaded


_MODULES: dict[str, dict[str, object]] = {
    "google": {},
    "google.colab": {},
    "google.colab.drive": {"mount": _nothing, "flush_and_unmount": _nothing},
    "google.colab.files": {"upload": _upload, "download": _nothing, "view": _nothing},
    "google.colab.output": {"clear": _nothing, "enable_custom_widget_manager": _nothing},
    "google.colab.patches": {"cv2_imshow": _nothing},
}


class Colab:
    """An import hook. It comes last, so an installed `google` package keeps its other parts."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _MODULES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(_MODULES[module.__name__])
