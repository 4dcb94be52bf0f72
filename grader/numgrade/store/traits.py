"""Telling a changed assignment from a different one."""

import hashlib

import msgspec
from msgspec import Struct

from numgrade.records.suite import Suite


class Traits(Struct, frozen=True):
    """What an assignment is recognised by."""

    name: str
    title: str
    questions: frozenset[str]
    reference: str
    """A hash."""

    @classmethod
    def of(cls, suite: Suite) -> "Traits":
        # Every assignment may have a written question called "discussion", so those say little.
        names = [q.name for q in suite.questions] or [w.name for w in suite.written]
        sources = sorted(suite.reference.files.values()) if suite.reference else []
        digest = hashlib.sha256(msgspec.msgpack.encode(sources)).hexdigest()[:16]
        return cls(suite.name, suite.title, frozenset(names), digest)

    def difference(self, new: "Traits") -> str:
        """Why `new` seems to be another assignment. Empty if it is this one, perhaps edited.

        Courses reuse folder names, titles and question names, so none of them decides alone.
        """
        shared = len(self.questions & new.questions)
        if 2 * shared < min(len(self.questions), len(new.questions)):
            return "most of its questions are different"
        if self.title == new.title:
            return ""
        if self.name != new.name:
            return "it has another title and another folder name"
        if self.questions != new.questions or self.reference != new.reference:
            return "it has another title and other code"
        return ""
