"""What a row of a card is called."""

from drift_explorer.result import Key


def row_label(key: Key) -> str:
    """The name that the report shows, and that `--items-of` takes."""
    return " / ".join(str(key[name]) for name in ("metric", "slice") if name in key)
