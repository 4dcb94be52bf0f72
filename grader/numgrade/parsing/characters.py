"""Decoded text, made fit to parse and to store."""


def plain(text: str) -> str:
    """The text with Python's line ends, and without half characters, which cannot be stored."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else text.encode(errors="replace").decode()
