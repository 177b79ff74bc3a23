"""The command `track`."""

import os
import sys
from typing import Any

import click

from drift_explorer.errors import InputError
from drift_explorer.export import protected
from drift_explorer.settings.declaring import settings_of
from drift_explorer.settings.inputs import Input
from drift_explorer.settings.request import Request
from drift_explorer.track.settings import TrackSettings
from drift_explorer_tui.cli import headless, options

HELP = """Run your command on today's plan and on the last one, and say what your change earned.

The score is the number, or the JSON list or object of a number for each item, on the last line
that the command prints. With {out} in the command, it is read from that file."""
EXAMPLES = (
    "track --plan 0.5 --noise 0 -- echo {plan}",
    "track --plan 0.7 --noise 0 --check -- echo {plan}",
    "track --plan 0.01 --against 0.02 --time --repeats auto -- sleep {plan}",
)
SPECS = [spec for spec in settings_of(TrackSettings).values() if not spec.positional]


def command(epilog: str) -> click.Command:
    return click.Command(
        "track",
        params=[
            *(options.of_setting(spec, takes_word=True) for spec in SPECS),
            *options.of_output(),
            click.Argument(["command"], nargs=-1, type=click.UNPROCESSED, metavar="-- COMMAND…"),
        ],
        callback=_track,
        help=HELP,
        short_help="Did my change help? It runs both versions.",
        epilog=epilog,
        context_settings={"allow_interspersed_args": False},
    )


def _track(command: tuple[str, ...], **parsed: Any) -> int:
    if sys.platform == "win32":
        raise InputError("track cannot keep a command apart on Windows. Run it under WSL.")
    from drift_explorer.track.call import track
    from drift_explorer_tui.cli.track_progress import progress_display

    request = Request(TrackSettings, options.given(SPECS, parsed))
    (settings,) = request.cells
    names = settings.plan, settings.against, *(settings.ruler or ()), *(settings.data or ())
    read = [Input((name,)) for name in names if name and os.path.lexists(name)]
    destination = headless.Destination.checked(parsed["export"], parsed["output"], read)
    if destination.replaced:
        protected.refuse_all_but_a_report(destination.replaced, "a file that your command reads")
    with progress_display() as display:
        result = track(
            request, command, display.tell, display.show, parsed["check"], destination.replaced
        )
    ends_in_users_command = result.command.startswith("drift-explorer track ")
    destination.send(result, parsed["check"] and not ends_in_users_command)
    return headless.exit_code(result) if parsed["check"] else 0
