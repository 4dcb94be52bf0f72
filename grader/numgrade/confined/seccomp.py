"""Loads the seccomp filter that the grader compiled."""

import ctypes
import signal
import struct

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 1, 22, 38, 2


class Filter:
    def __init__(self, code: bytes) -> None:
        self._code = ctypes.create_string_buffer(code)
        header = struct.pack("HP", len(code) // 8, ctypes.addressof(self._code))
        self._program = ctypes.create_string_buffer(header)
        self._prctl = ctypes.CDLL(None, use_errno=True).prctl
        self._prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)

        # Both seccomp and Landlock ask for this, and every child inherits it.
        self._set(_PR_SET_NO_NEW_PRIVS, 1, 0)

    def load(self) -> None:
        self._set(_PR_SET_PDEATHSIG, signal.SIGKILL, 0)
        self._set(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self._program))

    def _set(self, *arguments: int) -> None:
        if self._prctl(*arguments, 0, 0):
            raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")
