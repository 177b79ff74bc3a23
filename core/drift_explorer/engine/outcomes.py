"""How a task's value or error gets from a worker, local or on a cluster, to whoever waits."""

import pickle
import traceback
from typing import Any


def attempt(task: bytes) -> bytes:
    """Whether a pickled call succeeded, and its value or error, pickled. It never raises."""
    try:
        return pickle.dumps((True, pickle.loads(task)()))
    except BaseException as error:  # `sys.exit` in a task must not end the worker
        note = traceback.format_exc()
        sent = error if _can_travel(error) else RuntimeError(f"{type(error).__name__}: {error}")
        sent.add_note(note)
        return pickle.dumps((False, sent))


def unpickle_outcome(outcome: bytes) -> tuple[bool, Any]:
    """Whether the call succeeded, and its value or error, from what `attempt` gave."""
    try:
        succeeded, value = pickle.loads(outcome)
    except Exception as error:  # it is of a class that only the worker knows
        return False, error
    return succeeded, value


def _can_travel(error: BaseException) -> bool:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return False
    return True
