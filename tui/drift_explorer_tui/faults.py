"""An error that nobody foresaw, as one line: ours, a library's, or one of the user's own code.

It imports only the standard library, since the error may be that nothing else can be imported.
"""

import os
import re
import sysconfig
import traceback
from collections import deque
from pathlib import Path

SWITCH = "DRIFT_EXPLORER_TRACEBACK"
LONGEST_CAUSE = 300
# The command prints these as it ends, if SWITCH is set. Until then the app has the terminal.
tracebacks: deque[str] = deque(maxlen=20)


def keep_traceback(error: BaseException) -> str:
    """Give the traceback, which has a worker's part as a note, and keep it for the end."""
    text = "".join(traceback.format_exception(error))
    if text not in tracebacks:
        tracebacks.append(text)
    return text


def asked_for_tracebacks() -> str:
    return "".join(tracebacks) if os.environ.get(SWITCH) else ""


def message_for(error: BaseException) -> str:
    """What went wrong and where, safe to print."""
    summary = traceback.TracebackException.from_exception(error)
    cause = " ".join(f"{type(error).__name__}: {summary}".split())[:LONGEST_CAUSE].rstrip(":.")
    line = (
        f"{cause}{_place(keep_traceback(error))}. If your own code or set-up is not the cause, "
        f"please report it. Set {SWITCH}=1 to see the traceback."
    )
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)


def _place(traceback_text: str) -> str:
    """The last line of code on the way that is no library's."""
    libraries = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
    frames = re.findall(r'^  File "([^<].*)", line (\d+)', traceback_text, re.MULTILINE)
    for file, number in reversed(frames):
        if not file.startswith(libraries) or f"{os.sep}drift_explorer" in file:
            return f" ({Path(*Path(file).parts[-2:])}, line {number})"
    return ""
