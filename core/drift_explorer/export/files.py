"""Writing a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from drift_explorer.errors import InputError


def check_writable(path: Path) -> None:
    """Fail now, and not after a long run, if that can be known."""
    with _explained(path):
        if _is_stream(path):
            return
        if path.is_dir() or (path.exists() and not os.access(path, os.W_OK)):
            path.open("a").close()  # raises the error that fits
        with _beside(path) as draft:
            draft.write_bytes(bytes(4096))


def write(path: Path, text: str) -> None:
    with _explained(path):
        if _is_stream(path):
            path.write_bytes(text.encode())
            return
        with _beside(path) as draft:
            with draft.open("wb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path.resolve())


def _is_stream(path: Path) -> bool:
    return path.is_char_device() or path.is_fifo()


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    draft = path.resolve().parent / f".drift-explorer-{uuid.uuid4().hex}"
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
