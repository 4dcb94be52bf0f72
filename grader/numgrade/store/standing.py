"""Which marks stand, and whether each still fits the work and the assignment."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping

from numgrade.errors import nearest
from numgrade.records.grade import Basis, Mark
from numgrade.records.result import Result
from numgrade.records.suite import RubricItem, Suite, Written

_CLOSE = 1e-9


def standing(history: Iterable[Mark]) -> tuple[Mark, ...]:
    latest = {mark.subject: mark for mark in history}
    return tuple(mark for mark in latest.values() if not mark.withdrawn)


def work_hash(file_hashes: Mapping[str, str]) -> str:
    """Equal for equal contents, whatever the files are called."""
    return hashlib.sha256("".join(sorted(file_hashes.values())).encode()).hexdigest()


def maximums(suite: Suite) -> dict[str, float]:
    """The most that each question can earn, by name, and the whole grade under ""."""
    points = {q.name: q.points for q in suite.questions} | {w.name: w.points for w in suite.written}
    return points | {"": round(sum(points.values()), 6)}


def basis_of(suite: Suite, result: Result | None, question: str = "") -> Basis:
    """What someone who marks `question` now is looking at."""
    out_of = maximums(suite).get(question, 0.0)
    if result is None:
        return Basis(out_of=out_of)
    digest = ""
    if answer := result.answers.get(question):
        # A figure that the code draws may differ at each run, so only its presence counts.
        digest = hashlib.sha256(f"{bool(answer.image)}{answer.text}".encode()).hexdigest()[:16]
    return Basis(
        work_hash(result.provenance.files),
        result.main,
        digest,
        round(sum(q.score for q in result.questions if question in ("", q.name)), 6),
        out_of,
        next((written.rubric for written in suite.written if written.name == question), ()),
    )


def rubric_points(rubric: Iterable[RubricItem], met: Iterable[int]) -> float:
    positions = set(met)
    return round(sum(item.points for n, item in enumerate(rubric) if n in positions), 6)


def ticks(mark: Mark, written: Written) -> tuple[int, ...]:
    """Where the items that were met stand in today's rubric. One that is gone is left out."""
    then = mark.basis.rubric if mark.basis else written.rubric
    free = dict(enumerate(written.rubric))
    places: dict[int, int] = {}
    # Every unchanged item is placed before a reworded one looks for its likeness.
    for reworded in (False, True):
        for number, item in enumerate(then):
            texts = [other.text for other in free.values()]
            text = nearest(item.text, texts) if reworded and number not in places else item.text
            if number not in places and text in texts:
                alike = (n for n, other in free.items() if other.text == text)
                places[number] = min(alike, key=lambda n: free[n] != item)
                del free[places[number]]
    return tuple(sorted(places[number] for number in mark.items if number in places))


def is_set_aside(mark: Mark, result: Result | None) -> bool:
    """A score given for handing nothing in stops counting when work arrives."""
    return mark.kind == "override" and bool(result and mark.basis and not mark.basis.work)


def why_stale(mark: Mark, now: Basis) -> str:
    """Why a person must look at the mark again, as a clause. Empty if it still fits."""
    return other_work(mark, now) or _other_points(mark, now)


def other_work(mark: Mark, now: Basis) -> str:
    """How the work differs from what was marked, if it does."""
    then = mark.basis
    if mark.unconfirmed:
        return f"it was given to {mark.origin}, who had the same files"
    if then is None:
        return ""
    if then.work != now.work:
        if not then.work:
            return "it was given when nothing had been handed in, and work has now arrived"
        return "the work has changed since it was marked"
    if mark.kind == "choice" or mark.line:
        return ""
    if then.main != now.main:
        return "the file that is graded has changed since it was marked"
    return "" if then.answer == now.answer else "the answer has changed since it was marked"


def _other_points(mark: Mark, now: Basis) -> str:
    then = mark.basis
    if mark.points is None:
        return ""
    if mark.points > now.out_of + _CLOSE:
        return f"it is more than {'that question' if mark.question else 'the whole'} is now worth"
    if then is None:
        return ""
    if then.out_of != now.out_of:
        return f"it was given out of {then.out_of:g}, and is now out of {now.out_of:g}"
    if mark.kind == "override":
        overtaken = now.earned > max(then.earned, mark.points) + _CLOSE
        return f"since a regrade the cases earn more than that, {now.earned:g}" if overtaken else ""
    adds_up = not then.rubric or mark.points == rubric_points(then.rubric, mark.items)
    same = then.rubric == now.rubric or Counter(then.rubric) == Counter(now.rubric)
    return "" if adds_up and same else "the rubric has changed since it was marked"
