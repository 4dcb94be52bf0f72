"""Keeps other users of this machine, and other sites in the browser, away from the grades."""

import hmac

from flask import Flask, abort, redirect, request
from werkzeug import Response

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would send "Origin: null" from the page's own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: Flask, token: str, port: int) -> None:
    hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
    # Browsers share cookies between ports, and a TA may have two assignments open.
    cookie = f"numgrade-review-{port}"

    def is_token(text: str) -> bool:
        return hmac.compare_digest(text.encode(), token.encode())

    @app.before_request
    def admit() -> Response | None:
        # A site can point its own name at 127.0.0.1, but it cannot change the Host header.
        if request.host not in hosts:
            abort(403, f"This page answers only at http://127.0.0.1:{port}.")
        reading = request.method in ("GET", "HEAD")
        # SameSite does not tell one local port from another; Origin does.
        if not reading and request.origin != f"http://{request.host}":
            abort(403, "That request did not come from the review page.")
        if reading and is_token(request.args.get("token", "")):
            response = redirect("/")
            response.set_cookie(cookie, token, httponly=True, samesite="Strict")
            return response
        if not is_token(request.cookies.get(cookie, "")):
            abort(403, "Open the whole address that `grade review` printed. It is new each time.")
        return None

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
