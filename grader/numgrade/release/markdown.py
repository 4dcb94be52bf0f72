"""The handout's Markdown: its local images, and a page that holds them."""

import base64
import html
import mimetypes
import posixpath
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NoReturn
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import find_lexer_class_by_name
from pygments.util import ClassNotFound

from numgrade.errors import InputError
from numgrade.report.markdown import parser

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
    return parser(_refuse_formula, highlight=_code)


def _refuse_formula(latex: str, error: Exception) -> NoReturn:
    raise InputError(
        f"The handout's formula ${latex}$ cannot be read ({type(error).__name__}). "
        "Check its braces, or write \\$ for a dollar sign."
    ) from None


def _code(source: str, language: str, _attributes: str) -> str:
    try:
        lexer = find_lexer_class_by_name(language)()
    except ClassNotFound:
        return ""
    return highlight(source, lexer, HtmlFormatter(nowrap=True))
