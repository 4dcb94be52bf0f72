"""Chooses how to confine student code on this machine, and proves that it works."""

import contextlib
import os
import socket
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from numgrade.errors import GraderError, InputError
from numgrade.records.suite import Limits
from numgrade.sandbox.calls import compile_call
from numgrade.sandbox.interpreter import Interpreter
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.runner import Runner
from numgrade.wire.messages import Call, Mode, Outcome
from numgrade.wire.program import Module, Program, Step, marshalled

_WAY_OUT = (
    "Grade on macOS, or on Linux (on Windows, in WSL 2) with libseccomp and with Landlock turned "
    "on, as it is from Ubuntu 22.04, Debian 12 and RHEL 9.6. Without Landlock, grade as root, "
    "such as in a container. "
    "If you trust every submission, --unconfined grades without protection."
)
_PROBE = """
import _socket, os, posix  # `open` and `os` would lead a refused path into the working folder

def works(action, *arguments):
    try:
        action(*arguments)
    except (OSError, ImportError):
        return False
    return True

def read(path):
    posix.close(posix.open(path, os.O_RDONLY))

def write(path):
    posix.close(posix.open(path, os.O_WRONLY | os.O_CREAT))

def connect(port):
    _socket.socket().connect(("127.0.0.1", port))

def probe(planted, port, protected):
    faults = [f"can read {path}" for path in (planted, *protected) if works(read, path)]
    if works(write, planted + ".new"):
        faults.append("can write outside its folder")
    if works(connect, port):
        faults.append("can use the network")
    if not works(write, "own"):
        faults.append("cannot write in its own folder")
    if not works(__import__, "colorsys"):
        faults.append(f"cannot read Python's library in {os.path.dirname(os.__file__)}")
    return faults
"""


def best_mode() -> Mode:
    forced = os.environ.get("NUMGRADE_SANDBOX")
    modes: tuple[Mode, ...] = get_args(Mode)
    if forced:
        if forced not in modes:
            raise InputError(f"NUMGRADE_SANDBOX should be one of {', '.join(modes)}.")
        return modes[modes.index(forced)]
    if sys.platform == "darwin":
        return "nono"
    if sys.platform == "linux":
        import landlock

        try:
            landlock.landlock_abi_version()
        except (landlock.LandlockError, ValueError):  # ValueError: an unusual kernel version
            if os.geteuid() == 0:
                return "uid"
        else:
            return "landlock"
    raise GraderError(f"This machine cannot confine student code. {_WAY_OUT}")


def confined(protected: Iterable[Path]) -> Sandbox:
    """A sandbox that has passed the self-test."""
    sandbox = Sandbox(best_mode())
    try:
        self_test(sandbox, protected)
    except BaseException:
        sandbox.close()
        raise
    return sandbox


def students_own(started: Interpreter | None = None) -> Sandbox:
    """For a student's own machine: the batch's walls where Linux has them, else only its limits.

    The walls protect nothing there. They make what would fail in the batch fail at once.
    """
    with contextlib.suppress(GraderError):
        if best_mode() == "landlock":
            return Sandbox("landlock", started=started)
    return Sandbox(started=started)


def self_test(sandbox: Sandbox, protected: Iterable[Path]) -> None:
    """Raises GraderError unless a child can work, and can reach nothing that it should not."""
    from numgrade.wire.values import pack, unpack

    planted = Path(sandbox.folder, "planted")
    planted.touch(mode=0o600)
    code = marshalled(_PROBE, "probe", "exec")
    program = Program((Module("probe", "probe.py", (Step(code, "probe", 1, False),)),), {})
    try:
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            Runner(sandbox, program, {}, Limits()) as runner,
        ):
            paths = [str(path.resolve()) for path in protected]
            inputs = pack({"given": (str(planted), listener.getsockname()[1], paths)})
            call = Call(compile_call("probe(*given)"), inputs, ("probe",), 2**20)
            outcome = runner.call(call, Limits(time=30))
    except GraderError as error:
        raise GraderError(f"The sandbox's self-test failed. {error}\n{_WAY_OUT}") from None
    faults = ["cannot run at all"]
    if isinstance(outcome, Outcome) and outcome.value:
        faults = unpack(outcome.value)
    if faults:
        listed = "".join(f"\n  - {fault}" for fault in faults)
        advice = "Keep course files out of Python's and the system's library folders."
        if sandbox.mode == "uid":
            advice = (
                "Without Landlock, file modes do the work: `chmod 700` the folders that hold "
                "course files, and use a Python that every user can read."
            )
        raise GraderError(
            f"The sandbox's self-test failed, so nothing was graded. Student code{listed}\n"
            f"{advice} {_WAY_OUT}"
        )
