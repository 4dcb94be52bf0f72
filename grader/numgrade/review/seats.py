"""Who is marking. Each browser is a seat, with a name that signs its marks."""

import getpass
import secrets
from contextlib import suppress
from urllib.parse import quote, unquote

from flask import Flask, g, request
from msgspec import Struct
from werkzeug import Response

from numgrade.errors import InputError
from numgrade.report.wording import one_line

# Browsers share cookies between ports, so a name that is given once serves every assignment.
_NAME_COOKIE = "numgrade-marker"
_NAME_SECONDS = 365 * 24 * 3600
_LONGEST_NAME = 60


class Seat(Struct, frozen=True):
    id: str
    marker: str
    named: bool
    """False while `marker` is only a stand-in."""


def seat_everyone(app: Flask, port: int) -> None:
    """Sets `g.seat` in every request that has `g.desk`."""
    cookie = f"numgrade-seat-{port}"
    stand_ins: dict[str, str] = {}

    @app.before_request
    def recognise() -> None:
        if "desk" not in g:
            return
        seat = request.cookies.get(cookie) or secrets.token_hex(8)
        if seat not in stand_ins:
            stand_ins[seat] = f"marker {len(stand_ins) + 1}" if stand_ins else _login()
        name = _tidied(unquote(request.cookies.get(_NAME_COOKIE, "")))
        g.seat = Seat(seat, name or stand_ins[seat], bool(name))

    @app.after_request
    def remember(response: Response) -> Response:
        if "seat" in g and cookie not in request.cookies:
            response.set_cookie(cookie, g.seat.id, httponly=True, samesite="Strict")
        return response


def take_name(response: Response, typed: str) -> None:
    if not (name := _tidied(typed)):
        raise InputError("Type the name that your marks should carry.")
    response.set_cookie(_NAME_COOKIE, quote(name), _NAME_SECONDS, httponly=True, samesite="Strict")


def _tidied(name: str) -> str:
    return " ".join(one_line(name).split())[:_LONGEST_NAME]


def _login() -> str:
    """The login name, for the first browser: that is usually whoever started the command."""
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return "marker 1"
