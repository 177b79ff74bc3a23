"""Three ways in which a system that acts on its own results fools its owner.

The names listed here are the whole public API. Everything else may change.
"""

from drift_explorer.api.calls import load
from drift_explorer.api.instruments import audit, recovery, split, versus
from drift_explorer.api.online import go_online
from drift_explorer.api.studies import run, stream
from drift_explorer.errors import InputError, WorkerError
from drift_explorer.ledger.writer import Ledger
from drift_explorer.result import Result
from drift_explorer.version import __version__

__all__ = [
    "InputError",
    "Ledger",
    "Result",
    "WorkerError",
    "__version__",
    "audit",
    "go_online",
    "load",
    "recovery",
    "run",
    "split",
    "stream",
    "versus",
]
