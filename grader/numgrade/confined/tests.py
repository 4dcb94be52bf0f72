"""Runs the instructor's pytest functions, in a process that never runs student code."""

import os
from collections.abc import Iterable
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from numgrade.confined import seeds
from numgrade.confined.server import Server
from numgrade.wire.messages import Failure, Loaded
from numgrade.wire.values import clean

_UNUSED_PLUGINS = (
    "cacheprovider doctest faulthandler junitxml pastebin stepwise unittest threadexception "
    "unraisableexception"
)


class Student:
    """The student's module, which lives in another process."""

    def __init__(self, server: Server) -> None:
        self._server = server

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._server.ask("lookup", name=name)

    def __repr__(self) -> str:
        return "student"


class _Host:
    """A pytest plugin that collects once, then runs whichever test the grader calls for."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._items: dict[str, pytest.Item] = {}
        self._failures: list[tuple[int, Failure]] = []

    @pytest.fixture
    def student(self) -> Student:
        return Student(self._server)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._failures.append((0, Failure(("CollectError",), _explain(report.longreprtext))))

    def pytest_runtestloop(self, session: pytest.Session) -> None:
        self._items = {item.nodeid: item for item in session.items}
        self._server.names = {"run_test": self._run_test}
        self._server.channel.send(Loaded(tuple(self._items), tuple(self._failures)))
        self._server.answer_calls()

    def _run_test(self, node: str) -> str | None:
        """Why it did not pass, if it did not. A skip is no pass."""
        seeds.seed()
        for report in runtestprotocol(self._items[node], log=False):
            if not report.passed:
                return _explain(report.longreprtext) or "the test was skipped"
        return None


def _explain(report: str) -> str:
    """The lines that pytest marks as the error."""
    marked = [line[1:].removeprefix("   ") for line in report.splitlines() if line.startswith("E ")]
    return clean("\n".join(marked) or report)[:2000]


def host_tests(files: Iterable[str], server: Server) -> None:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with open("pytest.ini", "w", encoding="utf-8"):
        pass  # stops pytest looking for settings in the folders above
    options = ["--capture=no", "--tb=short", "--import-mode=importlib", "--rootdir=.", "-qq"]
    options += [f"-pno:{name}" for name in _UNUSED_PLUGINS.split()]
    pytest.main([*options, *files], plugins=[_Host(server)])
