"""What the HTML views have in common."""

import re
from functools import cache, lru_cache
from typing import Any

from jinja2 import Template
from markupsafe import Markup

from numgrade.report.wording import counted, decimal
from numgrade.templating import TEMPLATES, environment

# As in the handout, the text between "$5" and "$10" is no formula.
_SPAN = re.compile(r"(`[^`]+`|\$\$[^$]+\$\$|(?<![\\\d])\$(?!\s)[^$]+(?<!\s)\$(?!\d))")


@cache
def template(name: str) -> Template:
    helpers = {"assets": assets, "head": head, "prose": prose}
    wording = {"counted": counted, "decimal": decimal}
    return environment().get_template(f"report/{name}", globals=helpers | wording)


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
    """The instructor's or grader's words, with `code` and $formulas$ set as such."""
    parts = _SPAN.split(text.strip())
    return Markup().join(_span(part) if n % 2 else part for n, part in enumerate(parts))


def _span(source: str) -> Markup:
    if source.startswith("`"):
        return Markup("<code>{}</code>").format(source.strip("`"))
    from xml.etree.ElementTree import tostring

    from latex2mathml.converter import convert_to_element

    try:
        mathml = tostring(convert_to_element(source.strip("$")), encoding="unicode")
    except Exception:  # a slip in a formula must not hold up a class's feedback
        return Markup.escape(source)
    # The converter gives symbols as character references, which serialising has escaped.
    return Markup(mathml.replace("&amp;#x", "&#x"))
