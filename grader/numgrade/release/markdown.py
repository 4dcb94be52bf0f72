"""The instructor's Markdown: its local images, and HTML that needs no network."""

import base64
import html
import mimetypes
import posixpath
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import find_lexer_class_by_name
from pygments.util import ClassNotFound

from numgrade.errors import InputError

_IMAGE = re.compile(r"""(<img\b[^>]*?\ssrc\s*=\s*["'])([^"']+)""", re.IGNORECASE)


def to_html(text: str, images: Mapping[str, bytes]) -> str:
    """`images` are embedded, so the page can be posted by itself."""

    def embed(path: str) -> str:
        return f"data:{media_type(path)};base64,{base64.b64encode(images[path]).decode()}"

    def relink(match: re.Match[str]) -> str:
        path = _local(match[2])
        return match[1] + (embed(path) if path in images else match[2])

    return _IMAGE.sub(relink, _parser().render(text))


def image_paths(text: str) -> list[str]:
    """The local images that `text` shows, as normal POSIX paths."""
    paths = (_local(match[2]) for match in _IMAGE.finditer(_parser().render(text)))
    return sorted(set(filter(None, paths)))


def relinked(text: str, link: Callable[[str], str]) -> str:
    """`text` with the address of each local image replaced by `link(path)`."""
    paths = image_paths(text)

    def replace(match: re.Match[str]) -> str:
        path = _local(match[2].strip("<>"))
        return match[1] + (link(path) if path in paths else match[2])

    text = _IMAGE.sub(replace, text)
    return re.sub(r"(\]\(\s*|\]:[ \t]*)(<[^>\n]+>|[^\s)]+)", replace, text)


def read_images(text: str, folder: Path) -> dict[str, bytes]:
    images = {}
    for path in image_paths(text):
        if posixpath.isabs(path) or path.startswith("../") or ":" in path:
            problem = "lies outside the assignment's folder. Copy it in"
        elif not media_type(path).startswith("image/"):
            problem = "is not an image. Save it as PNG, JPEG or SVG"
        elif not (folder / path).is_file():
            problem = "does not exist. Paths start at the assignment's folder"
        else:
            images[path] = (folder / path).read_bytes()
            continue
        raise InputError(f'{folder}: the handout shows "{path}", which {problem}.')
    return images


def media_type(path: str) -> str:
    # A fresh table ignores the machine's own, so every machine builds the same bytes.
    table = mimetypes.MimeTypes()
    table.add_type("image/webp", ".webp")
    return table.guess_type(path)[0] or ""


def _local(address: str) -> str:
    """The file that an address names; empty for a URL."""
    parts = urlsplit(html.unescape(address))
    return "" if parts.scheme or parts.netloc else posixpath.normpath(unquote(parts.path))


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"highlight": _code}).enable(["table", "strikethrough"])
    # Without these, the text between "$5" and "$10" would be a formula.
    prices = {"allow_space": False, "allow_digits": False}
    return parser.use(dollarmath_plugin, renderer=_formula, double_inline=True, **prices)


def _formula(latex: str, options: dict[str, Any]) -> str:
    try:
        mathml = convert(_aligned(latex), display="block" if options["display_mode"] else "inline")
    except Exception as error:  # the converter's errors share no base class
        raise InputError(
            f"The handout's formula ${latex}$ cannot be read ({type(error).__name__}). "
            "Check its braces, or write \\$ for a dollar sign."
        ) from None
    # Browsers put no gap after a function's name, as TeX does in "sin x".
    mathml = re.sub(r"(<mi>[a-z]{2,}</mi>)(?=<m[in]>)", r'\1<mspace width="0.17em"/>', mathml)
    # The converter leaves the content of \text{...} unescaped.
    return re.sub(r"(<mtext[^>]*>)(.*?)(?=</mtext>)", lambda m: m[1] + _escaped(m[2]), mathml)


def _aligned(latex: str) -> str:
    """The converter knows this environment only by its other name."""
    return re.sub(r"(\\begin|\\end)\{aligned\}", r"\1{align*}", latex)


def _escaped(text: str) -> str:
    return text.replace("<", "&lt;")


def _code(source: str, language: str, _attributes: str) -> str:
    try:
        lexer = find_lexer_class_by_name(language)()
    except ClassNotFound:
        return ""
    return highlight(source, lexer, HtmlFormatter(nowrap=True))
