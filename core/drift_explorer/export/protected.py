"""The files that an export never replaces."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from drift_explorer.errors import InputError
from drift_explorer.ledger.entries import STORE_ENDING, is_ledger
from drift_explorer.settings.inputs import Input

ENDS = 1 << 16  # the bytes at each end of a file that show what it is
_REPORT_START = re.compile(rb'\{"format":\d+,"version":|kind,.*,value,low,high,n,versus\r?\n')
_REPORT_END = re.compile(rb"\n(\$ |    |<pre>)drift-explorer .*\s*(</article>[\s\S]*)?\Z")


def refuse_kept(path: Path, read: Iterable[Input]) -> None:
    """Refuse a ledger, a stored plan, or one of the inputs that a result comes from."""
    for source in read:
        if source.holds(path):
            raise refusal(path, "an input, and inputs are never changed")
        if source.is_piped:
            refuse_all_but_a_report(path, "the piped input")
    if os.access(path, os.R_OK) and is_ledger(path) and not _is_empty_or_a_report(path):
        raise refusal(path, "a ledger, and a ledger is only ever added to")
    folder = Path(os.path.realpath(path)).parent
    if folder.suffix == STORE_ENDING and folder.with_suffix("").exists():
        raise refusal(path, "among the plans that a ledger keeps")


def refuse_all_but_a_report(path: Path, unknown_input: str) -> None:
    """Where the inputs cannot be listed, only an empty file or an earlier report may go."""
    if path.is_file() and not _is_empty_or_a_report(path):
        raise refusal(path, f"no report of drift-explorer, and may be {unknown_input}")


def refusal(path: Path, what: str) -> InputError:
    return InputError(f"{path} is {what}. Choose another name.")


def _is_empty_or_a_report(path: Path) -> bool:
    if not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(ENDS)
        file.seek(max(0, path.stat().st_size - ENDS))
        end = file.read()
    return not start or bool(_REPORT_START.match(start) or _REPORT_END.search(end))
