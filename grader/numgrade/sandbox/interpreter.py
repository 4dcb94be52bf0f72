"""A sandbox's interpreter, with its environment and its readable files."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from numgrade.libraries import library_folders

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/localtime", "/dev/urandom"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
    *("/System/Library", "/Library/Fonts", "/opt/homebrew/Cellar", "/usr/local/Cellar"),
    *("/opt/homebrew/opt", "/usr/local/opt", "/nix/store", "/etc/mime.types", "/etc/os-release"),
)
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT")
_ONE_THREAD = ("OPENBLAS_NUM", "OMP_NUM", "MKL_NUM", "NUMEXPR_NUM", "VECLIB_MAXIMUM")


def can_fork() -> bool:
    """macOS's system libraries are not safe to use after a fork, and Windows has none."""
    return sys.platform == "linux" and not os.environ.get("NUMGRADE_NO_FORK")


class Interpreter:
    """A new Python, to be a warm parent or, where none can fork, one child.

    It imports NumPy before it is told its walls, so it can be started before they are known.
    """

    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.control = theirs = None
        if can_fork():
            self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.popen = subprocess.Popen(
            _command("parent" if theirs else "child"),
            stdin=theirs.fileno() if theirs else subprocess.PIPE,
            stdout=theirs.fileno() if theirs else subprocess.PIPE,
            stderr=self._log,
            cwd=sys.prefix,
            env=environment(),
            start_new_session=True,  # Ctrl-C is for the grader, and must not look like a crash
        )
        if theirs:
            theirs.close()

    def complaint(self) -> str:
        """The last that it wrote to stderr before any program ran."""
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else "it gave no reason"

    def __del__(self) -> None:
        self._log.close()


def readable(shared: str) -> tuple[str, ...]:
    libraries = (
        os.path.join(prefix, part)
        for prefix in (sys.prefix, sys.base_prefix)
        for part in ("lib", "share/zoneinfo")  # conda keeps time zones of its own
    )
    linked = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    paths = (*library_folders(), *libraries, *_SYSTEM, *linked, shared)
    present = {Path(path) for path in paths if os.path.isabs(path) and os.path.exists(path)}
    # macOS must also be told of the links that lead to a folder.
    allowed = {path.resolve() for path in present} | (
        present if sys.platform == "darwin" else set()
    )
    return tuple(sorted(str(path) for path in allowed if allowed.isdisjoint(path.parents)))


def _command(role: str) -> list[str]:
    package = str(Path(__file__).parents[1])
    path = [os.path.dirname(package), *library_folders()]
    code = (
        f"import gc, sys; gc.disable(); sys.path[:] = {path!a}; import numgrade; del sys.path[0]; "
        "from numgrade.confined.main import main; main()"
    )
    return [sys.executable, "-S", "-c", code, role]


def environment() -> dict[str, str]:
    inherited = (*_INHERITED, "PATH") if sys.platform == "win32" else _INHERITED
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return {
        "PATH": os.defpath,
        **{name: os.environ[name] for name in inherited if name in os.environ},
        **{f"{name}_THREADS": "1" for name in _ONE_THREAD},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), os.curdir),
        **dict.fromkeys(("USER", "USERNAME"), "student"),
        "TORCHDYNAMO_DISABLE": "1",  # `torch.compile` would start a compiler
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MB of the memory limit
        "JOBLIB_MULTIPROCESSING": "0",
        "MPLBACKEND": "Agg",
        # The font list takes seconds to build, so it is kept between runs.
        "MPLCONFIGDIR": os.path.join(cache_home, "numgrade", "matplotlib"),
    }
