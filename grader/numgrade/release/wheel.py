"""A wheel of the running numgrade, made without a build tool, a checkout or a network.

It is for students, so it requires only what their commands import. The rest becomes the extra
"staff", which Gradescope's image installs.
"""

import base64
import hashlib
from dataclasses import dataclass
from importlib import metadata

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from numgrade import __version__
from numgrade.errors import GraderError
from numgrade.folders import files_under
from numgrade.templating import PACKAGE, TEMPLATES
from numgrade.zips import zipped

_NAME = "numgrade"
_FIELDS = ("Summary", "Requires-Python", "Requires-Dist", "Provides-Extra")
_STAFF = "staff"
_FOR_STUDENTS = (
    *("click", "msgspec", "packaging", "psutil", "pytest"),
    *("landlock", "pyseccomp"),  # on Linux, `grade local` has the batch's walls
    *("jinja2", "latex2mathml", "markdown-it-py", "mdit-py-plugins"),  # `grade local --html`
)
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
    fields = _fields(installed)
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


def _fields(installed: metadata.Distribution) -> str:
    fields = {name: installed.metadata.get_all(name) or [] for name in _FIELDS}
    if _STAFF not in fields["Provides-Extra"]:  # else it was itself installed from such a wheel
        # Any NumPy will do: upgrading one breaks whatever was built against it.
        fields["Requires-Dist"] = ["numpy", *map(_narrowed, fields["Requires-Dist"])]
        fields["Provides-Extra"].append(_STAFF)
    return "".join(f"{name}: {value}\n" for name, values in fields.items() for value in values)


def _narrowed(line: str) -> str:
    """The requirement, moved into the extra unless students need it or it is in one already."""
    required = Requirement(line)
    if canonicalize_name(required.name) in _FOR_STUDENTS or "extra" in str(required.marker):
        return line
    platform = f"({required.marker}) and " if required.marker else ""
    required.marker = Marker(f"{platform}extra == '{_STAFF}'")
    return str(required)


def _record(files: dict[str, bytes]) -> str:
    def line(name: str) -> str:
        digest = base64.urlsafe_b64encode(hashlib.sha256(files[name]).digest())
        return f"{name},sha256={digest.decode().rstrip('=')},{len(files[name])}\n"

    return "".join(map(line, sorted(files)))
