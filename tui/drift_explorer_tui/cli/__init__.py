"""The command `drift-explorer`."""

import gc
import io
import os
import sys
from typing import TextIO

from drift_explorer_tui import faults
from drift_explorer_tui.cli.collector import OBJECTS_BETWEEN_COLLECTIONS, lasting_imports
from drift_explorer_tui.cli.exit_codes import ERROR, INTERRUPTED

# Here for the workers, which import this module first and never call `main`.
gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


def main() -> None:
    """Run the command, and exit with its code.

    Every way out leads through here, since Python's own is exit 1: that of a failed check.
    """
    last_words = ""
    try:
        _prepare_process()
        with lasting_imports():
            from drift_explorer_tui.cli.commands import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    except BaseException as error:
        code, last_words = ERROR, f"Error: {faults.message_for(error)}\n"
    _finish(sys.stdout, "")
    _finish(sys.stderr, faults.asked_for_tracebacks() + last_words)
    sys.exit(code)


def _prepare_process() -> None:
    # Workers are the parallelism. Set before numpy loads, this also shortens every start.
    # But `track` has no workers, and the user's command would inherit it.
    if sys.argv[1:2] != ["track"]:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may have no δ, and must not crash
        sys.stdout.reconfigure(errors="backslashreplace")


def _finish(stream: TextIO | None, text: str) -> None:
    """Write the last of a stream, if anyone is left to read it."""
    if stream is None or stream.closed:
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError:  # Python would try again as it exits, and then change the exit code
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
