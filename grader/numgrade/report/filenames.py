"""Where each student's feedback goes, on any file system and whatever their id."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

FEEDBACK = "feedback"

_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')
_AWKWARD = re.compile(
    r"""
      [. ] | .*[. ]$ | $                                       # hidden, trimmed or empty
    | (con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³])\ *(\.|$)  # devices on Windows
    | .*~[0-9a-f]{16}$                                         # would pass for a tagged name
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MAX_BYTES = 200


def feedback_path(folder: Path, student_id: str) -> Path:
    """`feedback/ID.html`, or a tagged name where the id cannot safely be the file's name."""
    tagged = folder / FEEDBACK / tagged_name(student_id)
    # Whether another id differs only in case cannot be told from this one, but shows on disk.
    return tagged if tagged.exists() else tagged.with_name(usual_name(student_id))


def usual_name(student_id: str) -> str:
    ordinary = (
        student_id.isprintable()
        and len(student_id.encode()) <= _MAX_BYTES
        and not _FORBIDDEN.search(student_id)
        and not _AWKWARD.match(student_id)
    )
    return f"{student_id}.html" if ordinary else tagged_name(student_id)


def tagged_name(student_id: str) -> str:
    tag = hashlib.sha256(student_id.encode(errors="surrogatepass")).hexdigest()[:16]
    readable = re.sub(r"\W+", "_", student_id)[:40]
    return f"{readable}~{tag}.html"


def twins(student_ids: Iterable[str]) -> set[str]:
    """The ids that Windows or macOS would take for another one."""
    folded = {name: unicodedata.normalize("NFD", name).upper().casefold() for name in student_ids}
    counts = Counter(folded.values())
    return {name for name, key in folded.items() if counts[key] > 1}
