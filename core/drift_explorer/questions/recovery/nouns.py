"""What a log calls its groups and cases."""

from collections.abc import Iterable

from drift_explorer.questions.names import words_of

GROUPS = ("episode", "session", "user", "family", "conversation", "trajectory", "customer")
CASES = ("case", "item", "task", "instance", "query", "question", "prompt", "request")
_OTHERS = ("group", "fold", "run", "seed", "day", "week")


def noun_of(column: str) -> str | None:
    """The thing that a column names, as "episode" for episode_id. None if the name is silent."""
    words = [word for word in words_of(column) if word not in ("id", "name", "number")]
    is_known = len(words) == 1 and words[0] in (*GROUPS, *CASES, *_OTHERS)
    return words[0] if is_known else None


def noun_among(columns: Iterable[str], otherwise: str) -> str:
    """The thing that these columns name together."""
    first, *others = columns
    return otherwise if others else noun_of(first) or otherwise


def plural_of(noun: str) -> str:
    return f"{noun[:-1]}ies" if noun.endswith(("ly", "ry")) else f"{noun}s"


def count_phrase(count: int, noun: str) -> str:
    """A count with its noun, as in "3 families"."""
    return f"{count:,} {noun if count == 1 else plural_of(noun)}"
