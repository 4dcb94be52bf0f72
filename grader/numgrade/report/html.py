"""What the HTML views have in common."""

import re
from functools import cache
from typing import Any

from jinja2 import Template
from markupsafe import Markup, escape

from numgrade.report.wording import counted, decimal
from numgrade.templating import TEMPLATES, environment

_CODE = re.compile(r"`([^`\n]+)`")


@cache
def template(name: str) -> Template:
    helpers = {"assets": assets, "prose": prose, "counted": counted, "decimal": decimal}
    return environment().get_template(f"report/{name}", globals=helpers)


def macros(name: str) -> Any:
    """A template's macros, as attributes."""
    return template(name).module


@cache
def assets(*names: str) -> Markup:
    """Style sheets or scripts, to be put inline."""
    return Markup("".join((TEMPLATES / "report" / n).read_text(encoding="utf-8") for n in names))


def prose(text: str) -> Markup:
    """The instructor's words, with `code` set as code."""
    return Markup(_CODE.sub(r"<code>\1</code>", escape(text)))
