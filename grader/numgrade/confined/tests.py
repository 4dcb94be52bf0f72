"""Runs the instructor's pytest functions, in a process that never runs student code."""

import os
from collections.abc import Iterable
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from numgrade.confined import habitat
from numgrade.confined.server import Server
from numgrade.wire.messages import Failure, Loaded
from numgrade.wire.values import Opaque, clean

_UNUSED_PLUGINS = (
    "cacheprovider doctest faulthandler junitxml pastebin stepwise unittest threadexception "
    "unraisableexception"
)


class Remote:
    """An object that lives in the student's process."""

    def __init__(self, server: Server, target: Opaque | None) -> None:
        self._server = server
        self._target = target

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._target is None:
            return self._server.ask("lookup", self._revive, name=name)
        return self._server.ask("attribute", self._revive, target=self._target, name=name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._server.ask(
            "invoke",
            self._revive,
            target=self._target,
            arguments=[_argument(value) for value in arguments],
            keywords={name: _argument(value) for name, value in keywords.items()},
        )

    def __repr__(self) -> str:
        return f"<{self._target.description}>" if self._target else "student"

    def _revive(self, value: Any) -> Any:
        return (
            Remote(self._server, value) if isinstance(value, Opaque) else self._server.revive(value)
        )


def _argument(value: Any) -> Any:
    if isinstance(value, Remote):
        return value._target
    if callable(value):
        raise TypeError("a test cannot pass a function to student code; give it in a `call`")
    return value


class _Host:
    """A pytest plugin that collects once, then runs whichever test the grader calls for."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._items: dict[str, pytest.Item] = {}
        self._failures: list[tuple[int, Failure]] = []

    @pytest.fixture
    def student(self) -> Remote:
        return Remote(self._server, None)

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
        habitat.seed()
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
