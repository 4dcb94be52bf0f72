"""Zips whose bytes depend only on the names and contents of their members."""

import io
import stat
import zipfile
from collections.abc import Mapping

_UNIX = 3


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A member that starts with `#!` is marked executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.create_system = _UNIX
            mode = 0o755 if content.startswith(b"#!") else 0o644
            member.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
