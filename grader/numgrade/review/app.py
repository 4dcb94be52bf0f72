"""The Flask application: its guard, its routes, and how a failure is told."""

import sqlite3

from flask import Flask, g, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from numgrade.errors import InputError, NumgradeError
from numgrade.review.actions import actions
from numgrade.review.assets import assets
from numgrade.review.desk import Desk
from numgrade.review.forms import StalePage
from numgrade.review.guard import protect
from numgrade.review.pages import pages
from numgrade.review.seats import seat_everyone
from numgrade.store.damage import explained
from numgrade.store.database import DATABASE
from numgrade.templating import render


def create_app(desk: Desk, token: str, port: int) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 400_000
    protect(app, token, port)
    for blueprint in (pages, actions, assets):
        app.register_blueprint(blueprint)

    @app.before_request
    def lock_desk() -> None:
        if request.blueprint in (pages.name, actions.name):
            desk.lock.acquire()
            g.desk = desk
            desk.catch_up()

    seat_everyone(app, port)

    @app.teardown_request
    def unlock_desk(_error: BaseException | None) -> None:
        if g.pop("desk", None):
            desk.lock.release()

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        if error.code == 500:
            return _failure("numgrade failed. The terminal that runs it has the details.", 500)
        return _failure(error.description or error.name, error.code or 400)

    @app.errorhandler(NumgradeError)
    def foreseen(error: NumgradeError) -> Response:
        if isinstance(error, StalePage):
            return _failure(str(error), 409)
        return _failure(str(error), 400 if isinstance(error, InputError) else 500)

    @app.errorhandler(sqlite3.Error)
    def unusable(error: sqlite3.Error) -> Response:
        return _failure(str(explained(error, desk.store.folder / DATABASE)), 503)

    return app


def _failure(message: str, status: int) -> Response:
    """The page's script asks for plain text, which it shows in its banner."""
    if request.accept_mimetypes.best == "text/plain":
        return Response(message, status, mimetype="text/plain")
    return Response(render("review/failure.html", message=message), status, mimetype="text/html")
