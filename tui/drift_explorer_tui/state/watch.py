"""Noticing that a file has changed."""

from pathlib import Path

FOLLOW_SECONDS = 0.5


def stamp(file: str) -> tuple[int, int] | None:
    """Differs after the file has changed."""
    try:
        status = Path(file).expanduser().stat()
    except (OSError, RuntimeError):
        return None
    return status.st_size, status.st_mtime_ns
