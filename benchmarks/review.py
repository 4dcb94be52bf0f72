"""`grade review`, used over HTTP as a browser would use it."""

import re
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from benchmarks.timing import BenchmarkError, require
from benchmarks.tools.numgrade import grade, gradebook

_OVERRIDE = 0.25


class Browser:
    def __init__(self, address: str) -> None:
        self._origin = address.partition("/?")[0]
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.fetch(address.removeprefix(self._origin))

    def fetch(self, path: str, form: dict[str, object] | None = None) -> tuple[float, str]:
        """The seconds that the reply took, and its text."""
        body = urlencode(form).encode() if form else None
        request = Request(self._origin + path, body, {"Origin": self._origin})
        start = time.perf_counter()
        try:
            with self._opener.open(request, timeout=60) as reply:
                text = reply.read().decode()
        except URLError as error:
            raise BenchmarkError(f"grade review did not answer {path}: {error}") from None
        return time.perf_counter() - start, text


def review_times(out: Path, students: Sequence[str]) -> tuple[float, float, float]:
    """Seconds to the class page, and the medians for a student's page and for an override."""
    command = grade(out, "review", out)
    start = time.perf_counter()
    server = command.start()
    try:
        assert server.stdout
        address = re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())
        if not address:
            raise BenchmarkError("grade review printed no address.")
        browser = Browser(address[0])
        started = time.perf_counter() - start
        pages, saves = zip(*(_override(browser, student) for student in students), strict=True)
    finally:
        server.terminate()
        command.finish(server)
    marked = gradebook(out)
    require("grade review", {s: marked[s] for s in students}, dict.fromkeys(students, _OVERRIDE))
    return started, statistics.median(pages), statistics.median(saves)


def _override(browser: Browser, student: str) -> tuple[float, float]:
    shown, page = browser.fetch(f"/student?{urlencode({'student': student})}")
    basis = re.search(r'name="basis" value="([^"]*)"', page)
    if not basis:
        raise BenchmarkError(f"grade review shows no form for {student}.")
    form = {"student": student, "basis": basis[1], "question": "", "reason": "A benchmark."}
    saved, _ = browser.fetch("/override", {**form, "points": _OVERRIDE})
    return shown, saved
