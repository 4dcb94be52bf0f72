"""The names under which submissions stand on a leaderboard."""

import hmac
import secrets

from numgrade.store.database import Store

_COLOURS = ("Amber", "Azure", "Coral", "Green", "Indigo", "Olive", "Silver", "Violet")
_BIRDS = ("Crane", "Finch", "Heron", "Ibis", "Kestrel", "Lark", "Petrel", "Wren")


def keep_secret(store: Store) -> None:
    """Draws the record's key once. Without it nobody can link a pseudonym to an id."""
    if store.setting("secret", bytes) is None:
        store.save_settings(secret=secrets.token_bytes(32))


def pseudonym(secret: bytes, submission: str) -> str:
    digest = hmac.digest(secret, submission.encode(errors="surrogatepass"), "sha256")
    number = int.from_bytes(digest[2:10], "big") % 10**6
    return f"{_COLOURS[digest[0] % 8]} {_BIRDS[digest[1] % 8]} {number:06}"
