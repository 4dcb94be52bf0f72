"""The instructor's Markdown as HTML, with formulas that need no script or network."""

import html
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from numgrade.report.formulas import mathml


def parser(on_bad_formula: Callable[[str, Exception], str], **options: Any) -> MarkdownIt:
    """The one dialect of handouts, prompts, hints and rubrics. `options` are markdown-it's."""

    def formula(latex: str, place: dict[str, Any]) -> str:
        try:
            return mathml(latex, "block" if place["display_mode"] else "inline")
        except Exception as error:  # the converter's errors share no base class
            return on_bad_formula(latex, error)

    dialect = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    # Without these, the text between "$5" and "$10" would be a formula.
    prices = {"allow_space": False, "allow_digits": False}
    return dialect.use(dollarmath_plugin, renderer=formula, double_inline=True, **prices)


def fragment(text: str) -> str:
    """For a report. A lone paragraph loses its tags, so that it can follow a label."""
    rendered: str = _report_parser().render(text).strip()
    lone = re.fullmatch(r"<p>((?:(?!</p>).)*)</p>", rendered, re.DOTALL)
    return lone[1] if lone else rendered


@cache
def _report_parser() -> MarkdownIt:
    # A slip in a formula must not hold up a class's feedback.
    dialect = parser(lambda latex, _: html.escape(f"${latex}$"), html=False)
    # The suite does not carry the handout's pictures, so their descriptions stand in.
    dialect.add_render_rule("image", lambda _, tokens, n, *rest: html.escape(tokens[n].content))
    return dialect
