"""LaTeX formulas as MathML, which a browser sets with no script and no network."""

import html
import re
from functools import lru_cache

from markupsafe import Markup, escape

# Those that shape a formula. The converter would also write links, classes and styles.
_ATTRIBUTES = re.compile(
    r"display(style)?|math(variant|color|background|size)|(column|row)(align|spacing|lines)"
    r"|stretchy|fence|form|accent(under)?|separator|line(thickness|break)|scriptlevel|notation"
    r"|(min|max)size|[lr]space|movablelimits|largeop|width|height|depth|voffset"
)
_FORMULA = re.compile(
    r"""
      (?P<code> `[^`\n]{1,500}` | \\\$ )
    | \$\$ (?P<block> [^$]{1,2000}? ) \$\$
    | \\\[ (?P<bracketed> .{1,2000}? ) \\\]
    | (?P<environment> \\begin\{ (?P<name> [a-z]{1,12}\*? ) \} .{1,2000}? \\end\{ (?P=name) \} )
    | \\\( (?P<parenthesised> .{1,2000}? ) \\\)
    | \$ (?P<inline> [^$`\n]{1,2000} ) \$ (?!\d)  # but "$5 to $10" is two prices
    """,
    re.VERBOSE | re.DOTALL,
)
# A few macros that call each other can expand without limit.
_DEFINES = re.compile(r"\\(?:[gex]?def|let|(?:re)?new[a-z]+|providecommand|Declare[A-Za-z]+)\b")


def mathml(latex: str, display: str) -> str:
    """`display` is "block" or "inline". Whatever `latex` holds, the result is only a formula."""
    from xml.etree.ElementTree import Element, tostring

    from latex2mathml.converter import convert_to_element

    # The converter knows this environment only by its other name.
    latex = re.sub(r"(\\begin|\\end)\{aligned\}", r"\1{align*}", latex)
    formula = convert_to_element(latex, display=display)
    for element in list(formula.iter()):
        element.text = element.text and html.unescape(element.text)
        element.attrib = {k: v for k, v in element.attrib.items() if _ATTRIBUTES.fullmatch(k)}
        # Browsers put no gap after a function's name, as TeX does in "sin x".
        for place in range(len(element) - 1, 0, -1) if element.tag == "mrow" else ():
            before, after = element[place - 1], element[place]
            named = before.tag == "mi" and re.fullmatch("[a-z]{2,}", before.text or "")
            if named and after.tag in ("mi", "mn"):
                element.insert(place, Element("mspace", width="0.17em"))
    return tostring(formula, encoding="unicode")


@lru_cache(maxsize=64)
def with_formulas(text: str) -> Markup:
    """Typed words, in which only formulas are markup. One that cannot be set stays as it is."""
    parts, end = [], 0
    for found in _FORMULA.finditer(text):
        if formula := _formula(found[0], found.lastgroup or "", found[found.lastgroup or 0]):
            parts += [escape(text[end : found.start()]), formula]
            end = found.end()
    return Markup().join([*parts, escape(text[end:])])


@lru_cache(maxsize=4096)
def _formula(typed: str, kind: str, latex: str) -> Markup | None:
    if kind == "code" or _DEFINES.search(latex):
        return None
    display = "inline" if kind in ("inline", "parenthesised") else "block"
    try:
        formula = Markup(mathml(latex.strip(), display))
    except Exception:  # the converter's errors share no base class
        return None
    return Markup('<span class="math {}" title="{}">{}</span>').format(display, typed, formula)
