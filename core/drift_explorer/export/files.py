"""Writing a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from drift_explorer.errors import InputError

MOST_LINKS = 8


def check_writable(path: Path) -> None:
    """Fail now, and not after a long run, if that can be known."""
    with _as_messages(path):
        if is_stream(path):
            return
        if path.is_dir() or (path.exists() and not os.access(path, os.W_OK)):
            path.open("a").close()  # raises the error that fits
        with _beside(path) as draft:
            draft.write_bytes(bytes(4096))


def write(path: Path, text: str) -> None:
    with _as_messages(path):
        if is_stream(path):
            with _opened(path) as stream:
                stream.write(text.encode())
            return
        with _beside(path) as draft:
            with draft.open("wb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path.resolve())


def has_nothing_but(path: Path, text: str) -> bool:
    """Whether to write this text there would lose nothing."""
    with _as_messages(path):
        size = path.stat().st_size if path.exists() else 0
        return not size or (size == len(text.encode()) and path.read_bytes() == text.encode())


def is_stream(path: Path) -> bool:
    """Whether it is written to, and not replaced."""
    return path.is_char_device() or path.is_fifo() or _descriptor_named(path) is not None


def _opened(stream: Path) -> BinaryIO:
    descriptor = _descriptor_named(stream)
    if descriptor is None:
        return stream.open("wb")
    return os.fdopen(os.dup(descriptor), "wb")


def _descriptor_named(path: Path) -> int | None:
    """The open file that a name like /dev/stdout stands for. To open it again would empty it."""
    for _ in range(MOST_LINKS):
        if path.name.isdigit() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    draft = path.resolve().parent / f".drift-explorer-{uuid.uuid4().hex}"
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _as_messages(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
