"""Blackboard's flat zip: TITLE_USERNAME_attempt_TIME_FILE, with a receipt for each attempt."""

import re
from collections import Counter
from itertools import pairwise

from numgrade.lms import ids
from numgrade.lms.attempts import Attempt
from numgrade.lms.entries import Entry
from numgrade.lms.times import parse_time
from numgrade.records.submission import Student

_NAME = re.compile(
    r"(?P<source>(?P<owner>.+?_.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d))"
    r"(?:\.txt|_(?P<file>.+))"
)
_WHO = re.compile(r"[^:]*:\s*(?P<name>.*?)\s*\((?P<username>[^()]+)\)\s*")


def claim(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if _NAME.fullmatch(entry.name)]


def read(entries: list[Entry]) -> list[Attempt]:
    found = [(entry, match) for entry in entries if (match := _NAME.fullmatch(entry.name))]
    receipts = {
        match["source"]: entry.text().splitlines() for entry, match in found if not match["file"]
    }
    people = _people({match["source"]: match["owner"] for _, match in found}, receipts)

    attempts: dict[str, Attempt] = {}
    for entry, match in found:
        source = match["source"]
        if source not in attempts:
            at = parse_time(f"{match['day']} {match['clock'].replace('-', ':')}")
            attempts[source] = Attempt([people[match["owner"]]], source, at=at)
        if match["file"]:
            name = _original_name(entry.name, receipts.get(source, [])) or match["file"]
            attempts[source].add(name, entry.path)
    for attempt in attempts.values():
        if not attempt.entries:
            attempt.problem = "unreadable", f"{attempt.source} has a receipt but no file."
    return list(attempts.values())


def _people(owners: dict[str, str], receipts: dict[str, list[str]]) -> dict[str, Student]:
    """By TITLE_USERNAME. Both halves can hold underscores, so the receipts say where to cut."""
    named: dict[str, tuple[str, str]] = {}
    for source, lines in receipts.items():
        who = _WHO.fullmatch(lines[0]) if lines else None
        if who and owners[source].endswith(f"_{who['username']}"):
            named[owners[source]] = who["username"], who["name"]

    titles = Counter(owner.removesuffix(username) for owner, (username, _) in named.items())
    titles = titles or Counter(owner[: owner.rindex("_") + 1] for owner in owners.values())
    title = min(titles, key=lambda title: (-titles[title], len(title)))
    people = {}
    for owner in owners.values():
        username, name = named.get(owner, (owner.removeprefix(title), ""))
        people[owner] = Student(username, name, lms={ids.LOGIN: username})
    return people


def _original_name(stored: str, receipt: list[str]) -> str:
    """The receipt gives it on the line before the stored name, whatever language labels them."""
    values = (line.partition(":")[2].strip() for line in receipt)
    return next((before for before, value in pairwise(values) if value == stored), "")
