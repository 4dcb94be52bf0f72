"""What every route starts from."""

from flask import g, request

from numgrade.records.grade import Grade
from numgrade.review.desk import Desk


def desk() -> Desk:
    current: Desk = g.desk
    return current


def named_grade() -> Grade:
    """Ids travel as parameters, never in the path, since an id may hold any character."""
    return desk().grade(request.values["student"])
