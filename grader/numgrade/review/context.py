"""The desk, the seat and the student of the request that is being answered."""

from flask import g, request

from numgrade.records.grade import Grade
from numgrade.review.desk import Desk
from numgrade.review.seats import Seat


def desk() -> Desk:
    current: Desk = g.desk
    return current


def seat() -> Seat:
    current: Seat = g.seat
    return current


def named_grade() -> Grade:
    """Ids travel as parameters, never in the path, since an id may hold any character."""
    return desk().grade(request.values["student"])
