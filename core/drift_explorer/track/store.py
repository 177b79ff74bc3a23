"""Copies of plans and rulers, beside the ledger. Each file is kept once, under its hash."""

import hashlib
import json
import os
import re
import stat
import time
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO, NamedTuple

from drift_explorer.errors import InputError
from drift_explorer.track.folders import OwnFolder

DIGITS = 16
MOST_BYTES, MOST_FILES = 5_000_000_000, 200_000  # of one copy
PARTIAL, PENDING = "partial", "pending"
_OWN_NAME = re.compile(rf"[0-9a-f]{{64}}|[0-9a-f]{{{DIGITS}}}\.(json|pairs)|{PARTIAL}|{PENDING}")


class ListedFile(NamedTuple):
    kind: str  # "file", "program" or "link"
    content: str  # its hash, or a link's target


Listing = dict[str, ListedFile]


def claim_store(path: Path) -> OwnFolder:
    names = [entry.name for entry in path.glob("[!.]*")]
    if names and not any(map(_OWN_NAME.fullmatch, names)):
        raise InputError(f"{path} has other files, and plans would be kept there. Rename --ledger.")
    return OwnFolder.claim(path)


class Store:
    """Listings and their files. Without a folder it lasts one call, and copies nothing."""

    def __init__(self, folder: OwnFolder | None) -> None:
        self._folder = folder
        self._sources: dict[str, str] = {}  # where each content was seen in this call
        self._hashes: dict[str, str] = {}
        self._listings: dict[str, Listing] = {}
        self._began = time.time_ns()

    def list_files(self, paths: Mapping[str, str], origin: Path) -> Listing:
        """What is at each name's path. A file is hashed once in a call."""
        statuses = {name: os.lstat(path) for name, path in paths.items()}
        size = sum(status.st_size for status in statuses.values())
        if size > MOST_BYTES or len(paths) > MOST_FILES:
            raise InputError(
                f"A copy of {origin} would pass {MOST_BYTES // 10**9} GB or {MOST_FILES:,} files, "
                "the limit. Keep large data outside it, or give --plan a name."
            )
        return {
            name: self._listed_file(path, statuses[name].st_mode) for name, path in paths.items()
        }

    def _listed_file(self, path: str, mode: int) -> ListedFile:
        if stat.S_ISLNK(mode):
            return ListedFile("link", os.readlink(path))
        if path not in self._hashes:
            self._hashes[path] = _hash_of(path)
        content = self._hashes[path]
        self._sources[content] = path
        return ListedFile("program" if mode & stat.S_IXUSR else "file", content)

    def keep(self, listing: Listing) -> str:
        """Keep the files of a listing, and give its hash."""
        text = json.dumps([[name, *listing[name]] for name in sorted(listing)]).encode()
        digest = hashlib.sha256(text).hexdigest()[:DIGITS]
        self._listings[digest] = listing
        if self._folder:
            for kind, content in listing.values():
                if kind != "link" and not os.path.exists(f"{self._folder.path}/{content}"):
                    self._save(content, self._folder)
            self._folder.write(PARTIAL, text)
            self._folder.rename(PARTIAL, f"{digest}.json")
        return digest

    def _save(self, content: str, folder: OwnFolder) -> None:
        with folder.create(PARTIAL) as copy:
            self._copy_source(content, copy)
        folder.rename(PARTIAL, content)

    def _copy_source(self, content: str, copy: BinaryIO) -> None:
        source = self._sources[content]
        if _hash_of(source, copy) != content:
            raise InputError(f"{source} changed while it was being copied. Run it again.")

    def listing(self, digest: str) -> Listing | None:
        """The listing with this hash, if it was kept."""
        if digest not in self._listings and self._folder and digest.isalnum():
            path = self._folder.path / f"{digest}.json"
            if path.is_file():
                text = path.read_bytes()
                if hashlib.sha256(text).hexdigest()[:DIGITS] != digest:
                    raise _damage_error(str(path), "a list of files")
                entries = json.loads(text)
                self._listings[digest] = {name: ListedFile(*rest) for name, *rest in entries}
        return self._listings.get(digest)

    def restore(self, listing: Listing, target: OwnFolder) -> None:
        """Write the files, each checked against its hash. All get one time, as `make` minds it."""
        for name, (kind, content) in listing.items():
            if kind == "link":
                target.link(name, content)
                continue
            with target.create(name, 0o755 if kind == "program" else 0o644) as copy:
                self._copy(name, content, copy)
                copy.flush()
                os.utime(copy.fileno(), ns=(self._began, self._began))

    def _copy(self, name: str, content: str, copy: BinaryIO) -> None:
        kept = f"{self._folder.path}/{content}" if self._folder else ""
        is_kept = bool(kept) and content.isalnum() and os.path.exists(kept)
        if is_kept and _hash_of(kept, copy) == content:
            return
        if content not in self._sources:
            raise _damage_error(kept, f"the copy of {Path(name).name}")
        if self._folder and is_kept:  # today's file mends a copy that was edited
            self._save(content, self._folder)
            copy.seek(0)
            copy.truncate()
        self._copy_source(content, copy)


def _hash_of(path: str, copy: BinaryIO | None = None) -> str:
    """The hash of a file, which is written to `copy` on the way."""
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(1 << 16):
            digest.update(chunk)
            if copy:
                copy.write(chunk)
    return digest.hexdigest()


def _damage_error(path: str, what: str) -> InputError:
    return InputError(
        f"The stored plan is damaged: {what} was edited or removed, as by a search and replace. "
        f"Put {path} back as it was, or start a new --ledger."
    )


def without_top(listing: Listing) -> Listing:
    """The files without the first part of their names. A lone file is then called ""."""
    return {name.partition("/")[2]: file for name, file in listing.items()}


def under_top(listing: Listing, place: str) -> Listing:
    """The files with a start to their names, which undoes `without_top`."""
    return {f"{place}/{name}" if name else place: file for name, file in listing.items()}
