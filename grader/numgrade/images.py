"""The kinds of picture that a student's figure may be."""

_STARTS = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg"}


def image_type(data: bytes) -> str | None:
    """The media type, by the first bytes; None for anything else."""
    return next((kind for start, kind in _STARTS.items() if data.startswith(start)), None)
