"""The `grade` command. Each subcommand parses, calls and prints, in a module of its own."""

import atexit
import contextlib
import gc
import importlib
import io
import keyword
import os
import sys

import click

from numgrade import __version__
from numgrade.errors import NumgradeError, did_you_mean

COMMANDS = (
    "demo",
    "new",
    "import",
    "schema",
    "verify",
    "build",
    "local",
    "pack",
    "batch",
    "review",
    "export",
    "similar",
    "course",
)


class _Commands(click.Group):
    """Imports only the command that is run, which keeps `grade local` quick to start."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Those that work here: a student's install lacks the libraries of some."""
        usable = []
        for name in COMMANDS:
            with contextlib.suppress(ModuleNotFoundError):
                self.get_command(ctx, name)
                usable.append(name)
        return usable

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if not ctx.resilient_parsing and (advice := did_you_mean(cmd_name, COMMANDS)):
                ctx.fail(f'There is no command "{cmd_name}"{advice}.')
            return None
        name = cmd_name + "_" * keyword.iskeyword(cmd_name)
        command: click.Command = getattr(importlib.import_module(f"numgrade.cli.{name}"), name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="numgrade")
def grade() -> None:
    """Autograded assignments for numerical and machine-learning courses."""


def main() -> None:
    # Judging needs no BLAS threads, and starting them slows NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and no garbage, and at exit there is no need to look for any.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        grade(prog_name="grade")
    except NumgradeError as error:
        click.echo(str(error), err=True)
        sys.exit(error.exit_code)
    except ModuleNotFoundError as error:
        advice = "A student's install has only `grade local` and `grade pack`"
        click.echo(f"{error}. {advice}; staff install numgrade from its repository.", err=True)
        sys.exit(3)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        click.echo(f"{place}{error.strerror or error}. Mend that and run this again.", err=True)
        sys.exit(2 if error.filename else 3)
