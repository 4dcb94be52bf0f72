"""A wheel of the running numgrade, made without a build tool, a checkout or a network."""

import base64
import hashlib
from dataclasses import dataclass
from importlib import metadata

from numgrade import __version__
from numgrade.errors import GraderError
from numgrade.folders import files_under
from numgrade.templating import PACKAGE, TEMPLATES
from numgrade.zips import zipped

_NAME = "numgrade"
_FIELDS = ("Summary", "Requires-Python", "Requires-Dist", "Provides-Extra")
_WHEEL = "Wheel-Version: 1.0\nGenerator: numgrade\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@dataclass(frozen=True)
class Wheel:
    filename: str
    content: bytes


def own_wheel() -> Wheel:
    """Leaves out the scaffold, whose solution an assignment made by `grade new` may still use."""
    try:
        installed = metadata.distribution(_NAME)
    except metadata.PackageNotFoundError:
        raise GraderError("numgrade must be installed with pip to build a zip.") from None
    found = files_under(PACKAGE) | {f"templates/{n}": c for n, c in files_under(TEMPLATES).items()}
    files = {f"{_NAME}/{n}": c for n, c in found.items() if not n.startswith("templates/scaffold/")}
    fields = "".join(f"{k}: {v}\n" for k in _FIELDS for v in installed.metadata.get_all(k) or ())
    scripts = "".join(f"{script.name} = {script.value}\n" for script in installed.entry_points)

    # pip skips a wheel whose version it already has, so different code needs a different version.
    digest = hashlib.sha256((_record(files) + fields).encode()).hexdigest()
    version = f"{__version__}+b{digest[:7]}"
    info = f"{_NAME}-{version}.dist-info"
    head = f"Metadata-Version: 2.1\nName: {_NAME}\nVersion: {version}\n"
    files[f"{info}/METADATA"] = (head + fields).encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    files[f"{info}/entry_points.txt"] = f"[console_scripts]\n{scripts}".encode()
    files[f"{info}/RECORD"] = f"{_record(files)}{info}/RECORD,,\n".encode()
    return Wheel(f"{_NAME}-{version}-py3-none-any.whl", zipped(files))


def _record(files: dict[str, bytes]) -> str:
    def line(name: str) -> str:
        digest = base64.urlsafe_b64encode(hashlib.sha256(files[name]).digest())
        return f"{name},sha256={digest.decode().rstrip('=')},{len(files[name])}\n"

    return "".join(map(line, sorted(files)))
