"""A group of students' shared slip as an entry for an assignment's `mistakes`."""

import json
import re

from numgrade.records.result import QuestionResult
from numgrade.report.wording import one_line


def mistake_entry(result: QuestionResult, student: str, hint: str, tag: str) -> str:
    """YAML. Empty for code that never returns a value, which no mistake can tell from any other."""
    if not any(case.verdict in ("wrong answer", "passed") for case in result.cases):
        return ""
    if like := next((finding.like for finding in result.findings if finding.like), ""):
        what = f"like: {_quoted(like)}"
    else:
        name = re.sub(r"\W+", "_", result.name)
        what = f"file: mistakes/{name}_{tag[-4:]}.py  # copy {one_line(student)}'s answer into it"
    return f"- {what}\n  hint: {_quoted(hint or 'Say here what to look at.')}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # a JSON string is a YAML one
