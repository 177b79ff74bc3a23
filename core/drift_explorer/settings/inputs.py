"""What an instrument reads: files, folders, patterns, standard input or data frames."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from drift_explorer.errors import InputError
from drift_explorer.settings.kinds import Kind, Text

STANDARD_INPUT = "-"
FRAME = "<data frame>"
MOST_FILES = 10_000
FOLLOW_SECONDS = 0.5  # between two looks at a log that is followed
TABLE_ENDINGS = ("csv", "tsv", "tab", "txt", "json", "jsonl", "ndjson", "parquet", "pq", "xlsx")
PACKED_ENDINGS = ("gz", "zip", "zst", "zstd", "bz2", "xz", "eval")
_ENDING = re.compile(
    rf"(\.({'|'.join(TABLE_ENDINGS)}))?(\.({'|'.join(PACKED_ENDINGS)}))?$", re.IGNORECASE
)


@dataclass(frozen=True)
class Input:
    """What one setting names to read. `names` are as typed, and a data frame's is FRAME."""

    names: tuple[str, ...]
    frames: tuple[Any, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        more = len(self.names) - 1
        return f"{self.names[0]} and {more:,} more" if more else self.names[0]

    @property
    def is_several(self) -> bool:
        """Whether it may stand for several files, however many there are now."""
        return len(self.names) > 1 or _path(self.names[0]).is_dir() or _is_pattern(self.names[0])

    def listing(self) -> tuple[list[Path], list[Path]]:
        """The files to read, each once, and those of a folder that are no logs.

        They are in the order typed, and by name within a folder or a pattern.
        """
        logs: dict[str, tuple[int, Path]] = {}
        others = []
        for place, path, was_named in self._walk():
            if was_named or has_log_ending(path.name):
                logs.setdefault(os.path.realpath(path), (place, path))
            else:
                others.append(path)
            if len(logs) > MOST_FILES or len(others) > 10 * MOST_FILES:
                message = f"{self} has over {MOST_FILES:,} files, the limit. Name a part of them."
                raise InputError(message, "file")
        in_order = sorted(logs, key=lambda key: (logs[key][0], natural_key(key)))
        return [logs[key][1] for key in in_order], others

    def _walk(self) -> Iterator[tuple[int, Path, bool]]:
        for place, name in enumerate(self.names):
            if name in (STANDARD_INPUT, FRAME):
                continue
            matches = [_path(name)]
            if _is_pattern(name):
                matches = list(map(Path, glob.iglob(str(_path(name)), recursive=True)))  # noqa: PTH207
                if not matches:
                    raise InputError(f"No file matches {name}. Check the pattern.", "file")
            for match in matches:
                if match.is_dir():
                    yield from ((place, path, False) for path in _files_inside(match))
                else:
                    yield place, match, True

    def stamp(self) -> list[tuple[str, int, int]]:
        """Each file's name, size and time. It differs after one has changed, come or gone."""
        try:
            statuses = {path: path.stat() for path in self.listing()[0]}
        except (OSError, InputError):
            return []
        return [
            (str(path), status.st_size, status.st_mtime_ns) for path, status in statuses.items()
        ]

    def holds(self, path: Path) -> bool:
        """Whether this file is one of those that are read."""
        return path.is_file() and any(path.samefile(name) for name, *_ in self.stamp())

    @property
    def is_piped(self) -> bool:
        """Whether some of it comes through a stream, so that no name shows its source."""
        return any(name == STANDARD_INPUT or _path(name).is_fifo() for name in self.names)


def _path(name: str) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111  (unlike Path's, it never raises)


def _is_pattern(name: str) -> bool:
    return bool(re.search(r"[*?[]", name)) and not os.path.lexists(_path(name))


def _files_inside(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not is_hidden(name)]
        yield from (Path(parent, name) for name in files if not is_hidden(name))


def is_hidden(name: str) -> bool:
    """Whether a name is such as .git, __MACOSX, a workbook's lock file or a mark of Spark's."""
    return name.startswith((".", "__", "~$")) or name in ("_SUCCESS", "_temporary", "_delta_log")


def has_log_ending(name: str) -> bool:
    return without_ending(name) != name


def without_ending(name: str) -> str:
    return _ENDING.sub("", name, count=1)


def natural_key(name: str) -> tuple[Any, ...]:
    """A sort key that puts "unit 9" before "unit 10"."""
    parts = re.split(r"(\d{1,30})", name.casefold())
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts)), name


@dataclass(frozen=True)
class Inputs(Kind):
    """The kind of setting that names an Input."""

    @property
    def accepts(self) -> str:
        return "a path or a data frame, or a list of them"

    def parse(self, given: Any) -> Input:
        if isinstance(given, Input):
            return given
        names, frames = [], []
        for source in given if isinstance(given, list | tuple) else [given]:
            if isinstance(source, str | os.PathLike):
                names.append(Text().parse(source))
            elif isinstance(source, Mapping) or any(
                hasattr(type(source), name) for name in ("columns", "__arrow_c_stream__", "scanner")
            ):
                names.append(FRAME)
                frames.append(source)
            else:
                raise ValueError
        if not names:
            raise ValueError
        return Input(tuple(names), tuple(frames))

    def spell(self, value: Input) -> str:
        return "; ".join(value.names)


def inputs_in(settings: object) -> list[Input]:
    """The inputs that one cell's settings name."""
    return [value for value in vars(settings).values() if isinstance(value, Input)]
