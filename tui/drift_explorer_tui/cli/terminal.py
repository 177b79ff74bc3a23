"""What the app needs of a terminal."""

import codecs
import sys
from functools import partial

import click

from drift_explorer.errors import InputError
from drift_explorer_tui.cli.exit_codes import ERROR

WITHOUT_THE_APP = "or add --export table for a result without the app."


def require_fit() -> None:
    """Refuse a terminal that could not show the app, which draws on standard error in UTF-8."""
    if not (sys.stderr and sys.stderr.isatty()):
        # On standard output, since that is the terminal, and nobody may be reading the other.
        click.echo(
            "Error: The app draws on standard error, which is not a terminal here. "
            f"Leave out the redirection (2>), {WITHOUT_THE_APP}"
        )
        raise click.exceptions.Exit(ERROR)
    if codecs.lookup(sys.stderr.encoding).name != "utf-8":
        raise InputError(
            f"The app needs UTF-8, and this terminal is set to {sys.stderr.encoding}. If it can "
            f"show UTF-8, set LC_ALL=C.UTF-8 and unset PYTHONIOENCODING; {WITHOUT_THE_APP}"
        )


def survive_stray_bytes() -> None:
    """Read a byte that is no UTF-8 as �. Textual would end the app, and has no setting for it."""
    if sys.platform != "win32":
        from textual.drivers import linux_driver

        vars(linux_driver)["getincrementaldecoder"] = lambda encoding: partial(
            codecs.getincrementaldecoder(encoding), errors="replace"
        )
