"""Landlock: read the libraries, write the working folder, and nothing else."""

import ctypes
import os

from landlock import FSAccess, plumbing

_MAPS = "/proc/self/maps"  # scikit-learn reads it to find the BLAS library
_PATH_BENEATH = 1


class Rules:
    """Opens the paths once. The package's `Ruleset` would do it all again in every child."""

    def __init__(self, readable: tuple[str, ...]) -> None:
        every = FSAccess.all()
        read = FSAccess.READ_FILE
        shared = {
            path: read | FSAccess.READ_DIR if os.path.isdir(path) else read for path in readable
        }
        shared[os.devnull] = FSAccess.all_file() & ~FSAccess.EXECUTE
        self._shared = [
            plumbing.PathBeneathAttr(access, os.open(path, os.O_PATH))
            for path, access in shared.items()
        ]
        self._descriptors = [rule.parent_fd for rule in self._shared]
        self._folder = plumbing.PathBeneathAttr(every & ~FSAccess.EXECUTE, -1)
        self._maps = plumbing.PathBeneathAttr(read, -1)
        self._handled = plumbing.RulesetAttr(every)
        self._create, self._add = plumbing.get_create_ruleset(), plumbing.get_add_rule()
        self._restrict = plumbing.get_restrict_self()

    def apply(self) -> None:
        """The process must have given up new privileges first."""
        self._folder.parent_fd = folder = os.open(".", os.O_PATH)
        self._maps.parent_fd = os.open(_MAPS, os.O_PATH)  # its rule holds only while it is open
        ruleset = self._create(self._handled, ctypes.sizeof(self._handled), 0)
        for rule in (*self._shared, self._folder, self._maps):
            self._add(ruleset, _PATH_BENEATH, rule, 0)
        self._restrict(ruleset, 0)
        for descriptor in (*self._descriptors, folder, ruleset):
            os.close(descriptor)
