"""The seccomp filter: a list of what computing needs. Every other system call fails.

So there is no network, no signal, new process or link, no change of mode, owner, time or limits,
and no memory that the address-space limit does not count. Root's capabilities are of no use either.
"""

import contextlib
import errno
import fcntl
import mmap
import os
import socket
import termios
from functools import cache

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate fsync
    fdatasync sendfile stat lstat fstat newfstatat statx access faccessat faccessat2 readlink
    readlinkat getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 brk munmap mremap mprotect madvise msync mbind futex set_robust_list rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
    pause poll ppoll select pselect6 nanosleep clock_nanosleep clock_gettime clock_getres time
    gettimeofday times getrusage getrlimit sched_yield sched_getaffinity getcpu getpid gettid
    getppid getuid geteuid getgid getegid getrandom uname sysinfo exit exit_group statfs fstatfs
    fadvise64 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname
"""
_FCNTLS = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC)
_IOCTLS = (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)
_CLONE_THREAD = 0x10000
_PRETEND = ERRNO(0)
"""The call does nothing and succeeds."""


@cache
def compiled_filter() -> bytes:
    """Compiled once, out here; libseccomp's own `load` would compile it again in every child."""
    read_end, write_end = os.pipe()
    with open(write_end, "wb") as pipe:
        _rules().export_bpf(pipe)
    with open(read_end, "rb") as pipe:
        return pipe.read()


def _rules() -> pyseccomp.SyscallFilter:
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    with contextlib.suppress(OSError):  # a search tree loads faster, where libseccomp can make one
        rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)

    def allow(name: str, *conditions: Arg, action: int = ALLOW) -> None:
        # Negative for a call that this processor or this libseccomp does not have.
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    for name in _ALLOWED.split():
        allow(name)
    # Before its third version, Landlock lets a file opened read-only be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for access in (os.O_WRONLY, os.O_RDWR):
            allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, access))
    # Shared anonymous memory stays allocated after most of it is unmapped.
    for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        allow("mmap", Arg(3, MASKED_EQ, flag, 0))
    for command in _FCNTLS:
        allow("fcntl", Arg(1, EQ, command))
    # SQLite and HDF5 lock their files. A real lock on a library's file would reach other processes.
    allow("fcntl", Arg(1, EQ, fcntl.F_GETLK))
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        allow("fcntl", Arg(1, EQ, command), action=_PRETEND)
    allow("flock", action=_PRETEND)
    # Conda's OpenMP, which MKL uses, aborts if this is refused, or if told after a fork not to try.
    allow("sched_setaffinity", action=_PRETEND)
    for name in ("listxattr", "llistxattr", "flistxattr"):
        allow(name, action=ERRNO(errno.ENOTSUP))  # the one refusal that `shutil.copy2` expects
    # asyncio wakes itself through a pair of stream sockets, which can reach only each other.
    allow("socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))
    allow("sendto", Arg(3, EQ, 0), Arg(4, EQ, 0))
    allow("recvfrom", Arg(3, EQ, 0))
    for request in _IOCTLS:
        allow("ioctl", Arg(1, EQ, request))
    allow("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    allow("clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # A filter cannot see clone3's flags. This answer makes the C library use clone.
    allow("clone3", action=ERRNO(errno.ENOSYS))
    return rules
