"""Serves the style sheet and the script as files, so that the page can forbid inline ones."""

from functools import cache
from typing import Any

from flask import Blueprint
from pygments.formatters import HtmlFormatter
from werkzeug import Response

from numgrade.templating import TEMPLATES

assets = Blueprint("assets", __name__)


@assets.get("/review.css")
def style() -> Response:
    return Response(_style(), mimetype="text/css")


@assets.get("/review.js")
def script() -> Response:
    parts = (_read(f"review/{name}.js") for name in ("saving", "comments", "input"))
    return Response("\n".join(parts), mimetype="text/javascript")


@cache
def _style() -> str:
    light, dark = map(_token_colours, ("xcode", "github-dark"))
    return "\n".join(
        (
            *map(_read, ("report/base.css", "report/feedback.css", "review/review.css")),
            f"@media not (prefers-color-scheme: dark) {{ {light} }}",
            f"@media (prefers-color-scheme: dark) {{ {dark} }}",
        )
    )


def _token_colours(theme: str) -> str:
    formatter: Any = HtmlFormatter(style=theme)  # the stubs leave this method untyped
    return "\n".join(formatter.get_token_style_defs(".code"))


def _read(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")
