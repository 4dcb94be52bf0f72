"""What the HTML views have in common."""

import re
from functools import cache, lru_cache
from typing import Any

from jinja2 import Template
from markupsafe import Markup

from numgrade.report.account import gist
from numgrade.report.formulas import with_formulas
from numgrade.report.wording import counted, decimal, one_line, visible
from numgrade.templating import TEMPLATES, environment

_CODE = re.compile(r"(?<![`\\])`([^`]+)`(?!`)")


@cache
def template(name: str) -> Template:
    return environment().get_template(f"report/{name}", globals=HELPERS)


def macros(name: str) -> Any:
    """A template's macros, as attributes."""
    return template(name).module


@cache
def head(title: str, sheet: str, allowed: str) -> Markup:
    """`allowed` is what the page's content security policy permits besides inline styles."""
    return Markup(template("head.html").render(title=title, sheet=sheet, allowed=allowed))


@cache
def assets(*names: str) -> Markup:
    """Style sheets or scripts, to be put inline."""
    return Markup("".join((TEMPLATES / "report" / n).read_text(encoding="utf-8") for n in names))


@lru_cache(maxsize=1024)
def prose(text: str) -> Markup:
    """The instructor's Markdown."""
    from numgrade.report.markdown import fragment  # slow to load, and many reports need none

    return Markup(fragment(text.strip()))


@lru_cache(maxsize=1024)
def with_code(text: str) -> Markup:
    """The grader's own words, in which only `code` is markup."""
    parts = enumerate(_CODE.split(text))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in parts)


HELPERS: dict[str, Any] = {
    "assets": assets,
    "counted": counted,
    "decimal": decimal,
    "gist": gist,
    "head": head,
    "one_line": one_line,
    "prose": prose,
    "visible": visible,
    "with_code": with_code,
    "with_formulas": with_formulas,
}
"""What every template may call."""
