"""The two simulated students of whom one copied the other, for `grade similar` to find."""

import re
from collections.abc import Sequence

from numgrade.templating import TEMPLATES

COPIERS = ("student-017", "student-142")
_HABIT = """
def tidy(answer):
    if isinstance(answer, (list, tuple)):
        return type(answer)(tidy(part) for part in answer)
    if isinstance(answer, np.ndarray) and answer.dtype.kind == "f":
        largest = np.abs(answer[np.isfinite(answer)]).max(initial=1)
        return np.floor(answer / largest * 500) * largest / 500
    if isinstance(answer, float):
        return np.floor(answer * 500) / 500
    return answer
"""
_WRAPPER = "def {0}(*given, right={0}, **named):\n    return tidy(right(*given, **named))"
_RENAMED = {"tidy": "clean_up", "answer": "result", "largest": "top", "given": "values"}


def copied_pair(solution: str, functions: Sequence[str]) -> tuple[str, str]:
    """The example assignment has a pair of its own. Other pairs add a slip to `solution`."""
    original, copy = (
        (TEMPLATES / "demo" / name).read_text(encoding="utf-8")
        for name in ("original.txt", "copy.txt")
    )
    if set(re.findall(r"^def (\w+)", original, re.MULTILINE)) == set(functions):
        return original, copy
    habit = "\n\n\n".join([_HABIT.strip(), *map(_WRAPPER.format, functions)])
    renamed = re.sub(r"\w+", lambda word: _RENAMED.get(word[0], word[0]), habit)
    return f"{solution}\n\n\n{habit}", f"{solution}\n\n\n{renamed}"
