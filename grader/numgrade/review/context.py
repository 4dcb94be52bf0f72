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
    """The grade of the student whom the request names.

    The id is a parameter and not part of the path, since it may hold any character.
    """
    return desk().grade(request.values["student"])
