"""What a child does to itself before it runs any program. None of it can be undone."""

import os
import sys

if sys.platform != "win32":
    import resource

from numgrade.wire.messages import Start, Walls

MAX_FILE_BYTES = 128 * 2**20
MAX_OPEN_FILES = 128
_SEATBELT = ("(deny process-exec*)", "(deny ipc-posix-shm-write*)")


class Builder:
    """Does the slow preparation once, so that each child only applies it."""

    def __init__(self, walls: Walls) -> None:
        self._walls = walls
        if walls.mode in ("landlock", "uid"):
            from numgrade.confined.seccomp import Filter

            self._filter = Filter(walls.filter)
        if walls.mode == "landlock":
            from numgrade.confined.filesystem import Rules

            self._rules = Rules(walls.readable)

    def build(self, start: Start) -> None:
        mode = "limits" if start.trusted else self._walls.mode
        _limit(start.memory, confined=mode != "limits")
        if mode == "nono":
            self._nono(start.folder)
        elif mode == "landlock":
            self._rules.apply()
        elif mode == "uid" and start.uid is not None:
            os.umask(0o077)
            os.setgroups([])
            os.setgid(start.uid)
            os.setuid(start.uid)
        if mode in ("landlock", "uid"):
            self._filter.load()

    def _nono(self, folder: str) -> None:
        import nono_py

        capabilities = nono_py.CapabilitySet()
        for path in self._walls.readable:
            allow = capabilities.allow_path if os.path.isdir(path) else capabilities.allow_file
            allow(path, nono_py.AccessMode.READ)
        capabilities.allow_file(os.devnull, nono_py.AccessMode.READ_WRITE)
        capabilities.allow_path(folder, nono_py.AccessMode.READ_WRITE)
        capabilities.block_network()
        for rule in _SEATBELT if sys.platform == "darwin" else ():
            capabilities.platform_rule(rule)
        nono_py.apply(capabilities)


def _limit(megabytes: int, confined: bool) -> None:
    """The grader also watches memory from outside, which is all there is on Windows and macOS."""
    if sys.platform == "win32":
        return
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: MAX_FILE_BYTES}
    if confined:
        limits[resource.RLIMIT_NOFILE] = MAX_OPEN_FILES
    if sys.platform == "linux":
        # On top of what is mapped already, so that the preloaded libraries are free.
        descriptor = os.open("/proc/self/statm", os.O_RDONLY)
        pages = int(os.read(descriptor, 64).split()[0])
        os.close(descriptor)
        limits[resource.RLIMIT_AS] = pages * resource.getpagesize() + megabytes * 2**20
    elif confined:
        limits[resource.RLIMIT_NPROC] = 0  # on macOS this stops fork and leaves threads alone
    for kind, value in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        lowest = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (lowest, lowest))
