"""A small working assignment of each shape to start from."""

import secrets
from pathlib import Path

from numgrade.errors import InputError
from numgrade.folders import files_under
from numgrade.spec.assignment import SPEC_FILE
from numgrade.spec.jsonschema import schema_text
from numgrade.templating import TEMPLATES, render

SHAPES = ("script", "notebook", "package")
_SCHEMA = "assignment.schema.json"


def create(folder: Path, seed: str | None = None, shape: str = "script") -> None:
    """Fill a new or empty folder. Without a `seed`, one too long to guess is drawn."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists and is not an empty folder. Name a new one.")
    files = files_under(TEMPLATES / "scaffold" / shape)
    if not files:
        raise InputError(
            "This numgrade came in an assignment's zip, which leaves out the example and its "
            "solution. Install numgrade from its repository to write assignments."
        )
    seed = secrets.token_hex(16) if seed is None else seed
    files[SPEC_FILE] = render(f"scaffold/{shape}/{SPEC_FILE}", seed=seed, schema=_SCHEMA).encode()
    files[_SCHEMA] = schema_text().encode()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
