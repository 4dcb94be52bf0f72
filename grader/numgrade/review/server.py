"""The review page's lifetime: listen on loopback, serve, and leave the views up to date."""

import logging
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from werkzeug.serving import make_server

from numgrade.errors import InputError
from numgrade.review.app import create_app
from numgrade.review.desk import Desk
from numgrade.review.refresher import Refresher
from numgrade.store.database import open_store

_LOOPBACK = "127.0.0.1"


@contextmanager
def serving(folder: Path, port: int = 0) -> Iterator[str]:
    """Serves from other threads while the block runs, and gives the address to open."""
    # Its log of requests would bury the address, and repeat the token.
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with open_store(folder) as store, _listen(port) as listener:
        store.suite()  # refuses a folder in which nothing is graded, before any view is written
        with closing(Refresher(folder)) as refresher:
            port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
            desk = Desk(store, refresher)
            app = create_app(desk, token, port)
            server = make_server(_LOOPBACK, port, app, threaded=True, fd=listener.fileno())
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield f"http://{_LOOPBACK}:{port}/?token={token}"
            finally:
                server.shutdown()
                desk.close()


def _listen(port: int) -> socket.socket:
    """Opens the socket. If Werkzeug did, a port in use would make it exit the process."""
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError:
        raise InputError(
            f"Port {port} is in use or not allowed. Leave out --port to take a free one."
        ) from None
