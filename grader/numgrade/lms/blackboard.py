"""Blackboard's flat zip: TITLE_USERNAME_attempt_TIME_FILE, with a receipt for each attempt.

A group's work has the group's name in place of the username.
"""

import re
from collections import Counter
from itertools import pairwise, takewhile

from numgrade.lms import ids
from numgrade.lms.attempts import Attempt
from numgrade.lms.entries import Entry
from numgrade.lms.times import parse_time
from numgrade.records.submission import Student

_NAME = re.compile(
    r"(?P<source>(?P<owner>.+?_.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d))"
    r"(?:\.txt|_(?P<file>.+))"
)
_WHO = re.compile(r"(?P<field>[^:]*):\s*(?P<name>.*?)\s*\((?P<username>[^()]+)\)\s*")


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
            attempts[source] = Attempt(people[match["owner"]], source, at=at)
        if match["file"]:
            name = _original_name(entry.name, receipts.get(source, [])) or match["file"]
            attempts[source].add(name, entry.path)
    for attempt in attempts.values():
        if not attempt.entries:
            attempt.problem = "unreadable", f"{attempt.source} has a receipt but no file."
    return list(attempts.values())


def _people(owners: dict[str, str], receipts: dict[str, list[str]]) -> dict[str, list[Student]]:
    """The authors by TITLE_USERNAME. Both halves can hold `_`, so receipts say where to cut."""
    heads = {
        owners[source]: list(takewhile(str.strip, lines)) for source, lines in receipts.items()
    }
    title = _title(list(owners.values()), heads)
    return {owner: _authors(owner, title, heads.get(owner, [])) for owner in owners.values()}


def _title(owners: list[str], heads: dict[str, list[str]]) -> str:
    """The assignment's title as file names have it, with its final underscore.

    It is what precedes a name on a receipt, or else a value on one, or else all but the last field.
    """
    titles = Counter(
        owner.removesuffix(name)
        for owner, head in heads.items()
        for name in (*_named(head), *(line.partition(":")[2].strip() for line in head[:1]))
        if name and owner.endswith(f"_{name}")
    )
    titles = titles or Counter(
        f"{value}_"
        for owner, head in heads.items()
        for value in (line.partition(":")[2].strip() for line in head)
        if owner.startswith(f"{value}_")
    )
    titles = titles or Counter(owner[: owner.rindex("_") + 1] for owner in owners)
    return min(titles, key=lambda title: (-titles[title], len(title)))


def _named(head: list[str]) -> dict[str, str]:
    """Names by username, from the lines "Name: Sample One (user1)" in whatever language."""
    found = [who for line in head if (who := _WHO.fullmatch(line))]
    return {who["username"]: who["name"] for who in found if who["field"] == found[0]["field"]}


def _authors(owner: str, title: str, head: list[str]) -> list[Student]:
    """Those who handed an attempt in, from its name and the first lines of its receipt."""
    named = _named(head)
    own = {username: name for username, name in named.items() if owner.endswith(f"_{username}")}
    if own or len(named) > 1:
        listed = named if len(named) > 1 else own
        return [Student(user, name, lms={ids.LOGIN: user}) for user, name in listed.items()]
    # Without a receipt this is most likely a username. With one that names nobody so, a group.
    label = owner.removeprefix(title)
    flags = ("This seems to be a group's work. Give a --roster that has groups.",) if head else ()
    return [Student(label, flags=flags, lms={ids.LOGIN: label, ids.LABEL: label})]


def _original_name(stored: str, receipt: list[str]) -> str:
    """A file's name as it was uploaded: on the receipt, the value above its stored name."""
    values = (line.partition(":")[2].strip() for line in receipt)
    return next((before for before, value in pairwise(values) if value == stored), "")
