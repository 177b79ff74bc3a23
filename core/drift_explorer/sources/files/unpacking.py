"""Listing an Input's files, and unpacking those that are packed, within one limit of size."""

import bz2
import gzip
import itertools
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.settings import inputs
from drift_explorer.settings.inputs import Input
from drift_explorer.sources.files.file import File

if sys.version_info >= (3, 14):
    import zipfile

    from compression import zstd
else:
    from backports import zstd
    from backports.zstd import zipfile

__all__ = ["DAMAGED", "Unpacker", "zipfile", "zstd"]
MOST_BYTES = 2_000_000_000
MOST_NESTING = 3  # containers within each other
CHUNK = 1 << 20
DAMAGED = (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
_PACKED: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
# A zip with one of these is a single log, which a later step reads.
_WHOLE_ARCHIVES = {"[Content_Types].xml", "xl/workbook.xml", "mimetype", "_journal/start.json"}


class Unpacker:
    """`skipped` are the files of a folder or an archive that are no logs."""

    def __init__(self, given: Input, scratch: Path, encoding: str | None) -> None:
        self._given, self._scratch, self._encoding = given, scratch, encoding
        self._numbers = itertools.count()
        self._bytes = self._files = 0
        self.skipped: list[str] = []

    def new_path(self) -> Path:
        return self._scratch / str(next(self._numbers))

    def spend(self, size: int) -> None:
        """Count so many more bytes of the log."""
        self._bytes += size
        if self._bytes > MOST_BYTES:
            raise InputError(
                f"{self._given} is over {MOST_BYTES / 1e9:g} GB unpacked, the limit. Keep only "
                "the columns in use, or take a part of it.",
                "file",
            )

    def files(self) -> list[File]:
        paths, others = self._given.listing()
        self.skipped += map(str, others)
        self.spend(sum(path.stat().st_size for path in paths))
        named = []
        for path in paths:
            name = str(path) if self._given.is_several else self._given.names[0]
            if path.is_file():
                named.append((name, path))
            else:  # such as a pipe
                with path.open("rb") as stream:
                    named.append((name, self._copied(stream)))
        if inputs.STANDARD_INPUT in self._given.names:
            named.append((inputs.STANDARD_INPUT, self._copied(sys.stdin.buffer)))
        files = [file for name, path in named for file in self._unpacked(name, path, 0)]
        if not files and not self._given.frames:
            seen = f" It has only {few(self.skipped)}." if self.skipped else ""
            message = f"Cannot read {self._given}: it holds no log.{seen} Name a file."
            raise InputError(message, "file")
        return files

    def _copied(self, stream: IO[bytes]) -> Path:
        path = self.new_path()
        with path.open("wb") as copy:
            while chunk := stream.read(CHUNK):
                self.spend(len(chunk))
                copy.write(chunk)
        return path

    def _unpacked(self, name: str, path: Path, depth: int) -> Iterator[File]:
        with path.open("rb") as file:
            start = file.read(8)
        opener = next((each for mark, each in _PACKED.items() if start.startswith(mark)), None)
        if not opener and not start.startswith(b"PK\x03\x04"):
            yield self._counted(File(name, path, self._encoding))
            return
        if depth >= MOST_NESTING:
            message = f"{name} is packed over {MOST_NESTING} times, the limit. Unpack it first."
            raise InputError(message, "file")
        self.spend(-path.stat().st_size)  # what it holds counts instead
        try:
            if opener:
                with opener(path) as stream:
                    inner = self._copied(stream)
                yield from self._unpacked(name, inner, depth + 1)
            else:
                yield from self._members(name, path, depth + 1)
        except (*DAMAGED, OSError) as error:
            if isinstance(error, OSError) and error.errno:  # the disk's fault, and not the file's
                raise
            what = "packed file" if opener else "xlsx file or zip archive"
            message = f"{name} is not a whole {what} ({error}). Save it again."
            raise InputError(message, "file") from None

    def _members(self, name: str, path: Path, depth: int) -> Iterator[File]:
        with zipfile.ZipFile(path) as archive:
            if {*_WHOLE_ARCHIVES, "header.json"} & set(archive.namelist()):
                yield self._counted(File(name, path))
                return
            members = [each for each in archive.infolist() if _is_visible_file(each)]
            members.sort(key=lambda each: inputs.natural_key(each.filename))
            logs = [each for each in members if inputs.has_log_ending(each.filename)]
            if len(members) == 1:
                logs = members
            self.skipped += [f"{name}/{each.filename}" for each in set(members).difference(logs)]
            stated = sum(each.file_size for each in logs)
            self.spend(stated)  # to refuse at once
            self.spend(-stated)
            for member in logs:
                if member.flag_bits & 1:
                    raise InputError(f"{name} has a password. Unpack it first.", "file")
                with archive.open(member) as stream:
                    inner = self._copied(stream)
                yield from self._unpacked(f"{name}/{member.filename}", inner, depth)

    def _counted(self, file: File) -> File:
        self._files += 1
        if self._files > inputs.MOST_FILES:
            message = f"{self._given} has over {inputs.MOST_FILES:,} files, the limit. Take a part."
            raise InputError(message, "file")
        return file


def _is_visible_file(member: zipfile.ZipInfo) -> bool:
    is_hidden = any(map(inputs.is_hidden, PurePosixPath(member.filename).parts))
    return not member.is_dir() and not is_hidden
