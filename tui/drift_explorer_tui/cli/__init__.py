"""The command `drift-explorer`."""

import gc
import io
import os
import sys

from drift_explorer_tui.cli.exit_codes import INTERRUPTED

# Python looks for cycles after every 700 new objects, which costs a fifth of a start or a repaint.
OBJECTS_BETWEEN_COLLECTIONS = 30_000


def main() -> None:
    # Workers are the parallelism. Set before numpy loads, this also shortens every start.
    # But `track` has no workers, and the user's command would inherit it.
    if sys.argv[1:2] != ["track"]:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may have no δ, and must not crash
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from drift_explorer_tui.cli.commands import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
