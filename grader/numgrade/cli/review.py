"""`grade review`."""

import signal
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import click

from numgrade.errors import InputError


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option("--open", "browse", is_flag=True, help="Open the page in your browser.")
def review(folder: Path, port: int, browse: bool) -> None:
    """Read code, mark written answers and override, in a local web page.

    DIR is the --out folder of `grade batch`.
    """
    if not find_spec("flask"):
        raise InputError(
            "`grade review` needs Flask. With the path of your copy of numgrade, run:\n"
            '  python -m pip install "path/to/numgrade[review]"'
        )
    from numgrade.review.server import serving

    # A closed terminal or a `kill` must leave the gradebook up to date too.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)

    with serving(folder, port) as address, suppress(KeyboardInterrupt):
        click.echo(f"Open {address}")
        click.echo("Keep that address to yourself. Press Ctrl+C to stop.")
        if browse:
            click.launch(address)
        while True:
            time.sleep(3600)
    click.echo(f"\nStopped. The gradebook and the feedback in {folder} hold every mark.")
