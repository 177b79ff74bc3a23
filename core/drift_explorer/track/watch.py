"""The last net: seeing which files an old plan's evaluation really used.

The copy's files show by their access times whether they were read. On Linux, the kernel also
tells which of the user's own files were opened meanwhile, though not by which program.
"""

import os
import sys
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from drift_explorer.track import startup
from drift_explorer.track.copies import Copy
from drift_explorer.track.folders import SCRATCH_START
from drift_explorer.track.paths import is_environment, is_under

MOST_FOLDERS = 5_000  # that are watched, from the top down
UNWATCHED = (".git", "node_modules")
CODE = (".py", ".pyc", ".js", ".mjs", ".cjs", ".jar", ".class", ".so", ".wasm", ".dll")


def is_code(path: str) -> bool:
    return path.endswith(CODE) or (os.access(path, os.X_OK) and not Path(path).is_dir())


class Watch:
    """Which files one side used. `today` equals the user's files, which lie at `watched`."""

    def __init__(
        self, copy: Copy, today: Copy, watched: Collection[Path], shared: Collection[Path]
    ) -> None:
        self.copy = copy
        self._today = today
        self._watched = watched
        self._shared = [str(path) for path in shared]
        ours = {path: copied.file for path, copied in copy.files.items()}
        theirs = {path: copied.file for path, copied in today.files.items()}
        self.differing = {path for path, _ in ours.items() ^ theirs.items()}
        self.read: set[str] | None = None  # of the copy; None where the disk keeps no access times
        self.todays: list[str] = []  # today's files that were used in place of the copy's

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Sets `read` and `todays` to what happened in the block."""
        paths = list(self._own_paths())
        for path in paths:
            _forget_access(path)
        keeps_times = self._keeps_access_times()
        with _opened_in(self._watched) as opened:
            yield
        self.read = set(filter(_was_read, paths)) if keeps_times else None
        self.todays = sorted(filter(self._is_todays, opened))

    def _own_paths(self) -> Iterator[str]:
        """All in the side's folder, also what a set-up has made."""
        for name in ("plan", "here", startup.LAYERS):
            for parent, _, files in os.walk(self.copy.folder.path / name):
                yield parent
                yield from (f"{parent}/{file}" for file in files)

    def _keeps_access_times(self) -> bool:
        self.copy.folder.write("probe", b"0")
        probe = self.copy.folder.path / "probe"
        _forget_access(str(probe))
        probe.read_bytes()
        return _was_read(str(probe))

    def _is_todays(self, path: str) -> bool:
        own = self.copy.files.get(path)
        if own and self.read is not None and own.path in self.read:
            return False
        if path in self.differing:
            return True
        is_ignored = path not in self._today.files and not is_under(path, self._shared)
        return is_ignored and is_code(path)

    def changed_files(self) -> list[str]:
        """The paths in the copy of those files that are different today."""
        files = (self.copy.files[path] for path in sorted(self.differing & self.copy.files.keys()))
        return [copied.path for copied in files if copied.file.kind != "link"]


def _forget_access(path: str) -> None:
    with suppress(OSError):
        os.utime(path, ns=(0, os.lstat(path).st_mtime_ns), follow_symlinks=False)


def _was_read(path: str) -> bool:
    try:
        return os.lstat(path).st_atime_ns > 0
    except OSError:  # the command has moved it
        return True


@contextmanager
def _opened_in(paths: Collection[Path]) -> Iterator[set[str]]:
    """Gives a set, which after the block has the files there that were opened and not edited."""
    opened: set[str] = set()
    if sys.platform != "linux":
        yield opened
        return
    from inotify_simple import INotify, flags

    with ExitStack() as stack:
        watcher, folders = None, {}
        with suppress(OSError):  # the system's limit on watches may be reached
            watcher = stack.enter_context(INotify())
            for folder in _folders_of(paths):
                folders[watcher.add_watch(folder, flags.OPEN | flags.MODIFY)] = folder
        yield opened
        events = watcher.read(timeout=0) if watcher else []
    of_files = [event for event in events if event.name and not event.mask & flags.ISDIR]
    named = [(f"{folders[event.wd]}/{event.name}", event.mask) for event in of_files]
    edited = {path for path, mask in named if mask & flags.MODIFY}
    tops = [str(path) for path in paths]
    used = {_source_of(path) for path, _ in named if path not in edited}
    opened |= {path for path in used if is_under(path, tops)}


def _source_of(path: str) -> str:
    """The module of which this is the bytecode, or else the path itself."""
    folder, is_cached, name = path.rpartition("/__pycache__/")
    return f"{folder}/{name.partition('.')[0]}.py" if is_cached else path


def _folders_of(paths: Collection[Path]) -> Iterator[str]:
    for parent in {path.parent for path in paths if not path.is_dir()}:
        yield from (str(path) for path in (parent, parent / "__pycache__") if path.is_dir())
    waiting = deque(str(path) for path in paths if path.is_dir())
    for _ in range(MOST_FOLDERS):
        if not waiting:
            return
        folder = waiting.popleft()
        if not os.access(folder, os.R_OK) or is_environment(Path(folder)):
            continue
        yield folder
        with os.scandir(folder) as entries:
            inner = [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
        waiting += [entry.path for entry in inner if not _is_unwatched(entry.name)]


def _is_unwatched(name: str) -> bool:
    return name in UNWATCHED or name.startswith(SCRATCH_START)
