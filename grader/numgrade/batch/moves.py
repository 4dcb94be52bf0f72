"""Marks follow the work when it passes to another id.

That happens when an id is corrected, and when a roster says who is in a group. Work is
recognised by its key in the download or, failing that, by the contents of its files.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from numgrade.records.grade import Mark
from numgrade.records.submission import Student
from numgrade.store.database import Store
from numgrade.store.standing import standing, work_hash


def members(students: Iterable[Student]) -> dict[str, list[str]]:
    """By submission, the ids of those who handed it in."""
    found = defaultdict(list)
    for student in students:
        if student.submission is not None:
            found[student.submission].append(student.id)
    return dict(found)


def moved_work(before: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """The old key and the new of files that have left one submission and turned up in one other.

    Both arguments give a `work_hash` by key.
    """
    left, arrived = defaultdict(list), defaultdict(list)
    for key, work in before.items():
        if now.get(key) != work:
            left[work].append(key)
    for key, work in now.items():
        if before.get(key) != work:
            arrived[work].append(key)
    return {
        keys[0]: arrived[work][0]
        for work, keys in left.items()
        if len(keys) == len(arrived[work]) == 1 and work != work_hash({})
    }


def marks_to_copy(
    store: Store, old: Sequence[Student], new: Sequence[Student], moved: Mapping[str, str]
) -> Iterator[Mark]:
    """For each student who is new to a piece of work, the marks that it already has."""
    holders, in_class = members(new), {student.id for student in new}
    for key, earlier in members(old).items():
        later = holders.get(moved.get(key, key), [])
        newcomers = [student for student in later if student not in earlier]
        leavers = [student for student in earlier if student not in later]
        source = next((s for s in earlier if s in later), earlier[0])
        # An override is about one person, so it passes on only if it is plain whose it was.
        heir = len(leavers) == 1 and (len(earlier) == 1 or len(newcomers) == 1)
        source = leavers[0] if heir else source
        for mark in standing(store.history(source)) if newcomers else ():
            if mark.kind == "cleared" or (mark.kind == "override" and not heir):
                continue
            # While the source is still in the class, the newcomer may be someone who copied.
            doubt = source in in_class and (key in moved or mark.kind == "override")
            for student in newcomers:
                yield replace(
                    mark,
                    student=student,
                    origin=source,
                    unconfirmed=mark.unconfirmed or (doubt and source not in later),
                )
