"""The folders that are `track`'s own. Whatever it writes or removes goes through here."""

import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from drift_explorer.errors import InputError

SCRATCH_START = "drift-explorer-track-"
IGNORE_FILE = ".gitignore"
BUFFER = 1 << 13  # bytes; to name it saves two system calls a file


class OwnFolder:
    """A folder of track's own. No name leads out of it, whatever links it holds."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._numbers = count(1)

    @classmethod
    def claim(cls, path: Path) -> "OwnFolder":
        """The folder at this path, made if need be, and closed to other users and to git."""
        path.mkdir(0o700, parents=True, exist_ok=True)
        if path.stat().st_mode & 0o077:
            path.chmod(0o700)
        folder = cls(path)
        if not (path / IGNORE_FILE).exists():
            folder.write(IGNORE_FILE, b"*\n")
        return folder

    def new_folder(self) -> "OwnFolder":
        """A new empty folder inside. All such paths are equally long, as that can sway a timing."""
        return OwnFolder(self.make_folder(f"{next(self._numbers):05}"))

    def make_folder(self, name: str) -> Path:
        path = self._safe_path(name)
        _make_real_folder(path)
        return Path(path)

    def create(self, name: str, mode: int = 0o600) -> BinaryIO:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        try:
            descriptor = os.open(self._safe_path(name), flags, mode)
        except FileExistsError:  # a link counts as that
            descriptor = os.open(self.clear(name), flags, mode)
        return open(descriptor, "wb", BUFFER)

    def write(self, name: str, data: bytes) -> None:
        with self.create(name) as file:
            file.write(data)

    def append(self, name: str, data: bytes) -> None:
        """Add to a file, and sync it."""
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW
        with open(os.open(self._safe_path(name), flags, 0o600), "ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())

    def link(self, name: str, target: str | Path) -> None:
        Path(self.clear(name)).symlink_to(target)

    def rename(self, name: str, new_name: str) -> None:
        os.replace(self._safe_path(name), self._safe_path(new_name))

    def clear(self, name: str) -> str:
        """Remove whatever has this name, and give its path."""
        path = self._safe_path(name)
        _remove(path)
        return path

    def _safe_path(self, name: str) -> str:
        """The path of a name, once only real folders lie on the way to it."""
        parts = name.split("/")
        if {"", ".", ".."} & set(parts):
            raise InputError(f"{name!r} leads out of {self.path}. Start a new --ledger.")
        path = str(self.path)
        for part in parts[:-1]:
            path = f"{path}/{part}"
            _make_real_folder(path)
        return f"{path}/{parts[-1]}"


@contextmanager
def scratch_folder() -> Iterator[OwnFolder]:
    """A folder for one call. It stays locked, so the next call knows if this one was killed."""
    parent = Path(tempfile.gettempdir()).resolve()
    for path in parent.glob(f"{SCRATCH_START}*"):
        _remove_if_abandoned(path)
    path = Path(tempfile.mkdtemp(prefix=SCRATCH_START, dir=parent))
    with _lock_held(path):
        try:
            yield OwnFolder.claim(path)
        finally:
            with suppress(OSError):  # a container may have left files that are not ours
                _remove_scratch(path)


def _remove_if_abandoned(path: Path) -> None:
    with suppress(OSError):
        # A call claims its folder only once it has the lock.
        is_claimed = (path / IGNORE_FILE).read_bytes() == b"*\n"
        if is_claimed and path.lstat().st_uid == os.getuid():
            with _lock_held(path):
                _remove_scratch(path)


def _remove_scratch(path: Path) -> None:
    """Remove the folder. Its claim goes last, so that the next call can finish the removal."""
    for entry in path.iterdir():
        if entry.name != IGNORE_FILE:
            _remove(str(entry))
    _remove(str(path))


@contextmanager
def _lock_held(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _mode(path: str) -> int:
    """The mode of the path itself and not of a link's target; 0 if nothing is there."""
    try:
        return os.lstat(path).st_mode
    except FileNotFoundError:
        return 0


def _remove(path: str) -> None:
    mode = _mode(path)
    if stat.S_ISDIR(mode):
        try:
            shutil.rmtree(path)
        except PermissionError:  # some builds leave folders that are read-only
            _unlock_folders(path)
            shutil.rmtree(path)
    elif mode:
        os.unlink(path)


def _unlock_folders(path: str) -> None:
    os.chmod(path, 0o700)
    for entry in list(os.scandir(path)):
        if entry.is_dir(follow_symlinks=False):
            _unlock_folders(entry.path)


def _make_real_folder(path: str) -> None:
    """Make a folder. A link to one becomes a folder of links, which shows what it showed."""
    if stat.S_ISDIR(_mode(path)):
        return
    shown = list(Path(path).resolve().iterdir()) if os.path.isdir(path) else []
    _remove(path)
    os.mkdir(path)
    for entry in shown:
        if entry.name != "__pycache__":  # or Python would leave the copy's bytecode in the original
            Path(path, entry.name).symlink_to(entry)
