"""The command `drift-explorer`."""

import os
import sys

INTERRUPTED = 130


def main() -> None:
    # Workers are the parallelism. Set before numpy loads, this also shortens every start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from drift_explorer_tui.cli.commands import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
