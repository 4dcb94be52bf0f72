"""Answers a download with the file of that name that was handed in or provided.

Notebooks often read their data from a web address, and the sandbox has no network.
"""

import io
from typing import Any

from numgrade.confined import paths
from numgrade.confined.imports import Adjustment


def _copy_of(url: str) -> io.BytesIO | None:
    """Read at once, since the download may be saved over the file itself."""
    from urllib.parse import unquote, urlsplit

    parts = urlsplit(url)
    path = parts.scheme in ("http", "https", "ftp") and paths.file_like(unquote(parts.path))
    if not path:
        return None
    with open(path, "rb") as file:
        return io.BytesIO(file.read())


def _urllib(request: Any) -> None:
    """pandas, NumPy and `urlretrieve` all come through here."""
    fetch = request.OpenerDirector.open

    def open_copy(opener: Any, target: Any, *arguments: Any, **keywords: Any) -> Any:
        url = getattr(target, "full_url", target)
        if copy := _copy_of(url):
            return request.addinfourl(copy, request.email.message_from_string(""), url, 200)
        return fetch(opener, target, *arguments, **keywords)

    request.OpenerDirector.open = open_copy


def _requests(adapters: Any) -> None:
    send = adapters.HTTPAdapter.send

    def send_copy(adapter: Any, request: Any, *arguments: Any, **keywords: Any) -> Any:
        if copy := _copy_of(request.url):
            response = adapters.Response()
            response.raw, response.url, response.request = copy, request.url, request
            response.status_code, response.encoding = 200, "utf-8"
            return response
        return send(adapter, request, *arguments, **keywords)

    adapters.HTTPAdapter.send = send_copy


ADJUSTMENTS: dict[str, Adjustment] = {"urllib.request": _urllib, "requests.adapters": _requests}
