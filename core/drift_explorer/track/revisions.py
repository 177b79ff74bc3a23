"""A revision's files, made like the working tree's: they are today's, with the changes undone.

A plain checkout would differ from an unchanged tree in its line ends, its large files and what a
sparse checkout leaves out.
"""

import hashlib
import os
import stat
from collections.abc import Callable
from functools import cached_property

from drift_explorer.errors import InputError
from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.git import Repository
from drift_explorer.track.private_git import PrivateGit, TreeEntry
from drift_explorer.track.store import ListedFile, Listing, Store


class Revision:
    """The files of one revision. `wanted` says by name which files and submodules to take."""

    def __init__(
        self, repository: Repository, id_: str, wanted: Callable[[str], bool], scratch: OwnFolder
    ) -> None:
        self._repository = repository
        self._id = id_
        self._git = PrivateGit(repository, scratch.new_folder())
        self._today = repository.working_files
        self._entries = self._git.entries(id_)
        absent = self._git.left_out_as_sparse(id_) - self._today.keys()
        self._files: dict[str, TreeEntry] = {}
        self._submodules: dict[str, Revision] = {}
        for name, entry in self._entries.items():
            if name in absent or not wanted(name):
                continue
            if entry.kind != "submodule":
                self._files[name] = entry
            elif inner := repository.inner_repository(name):
                self._submodules[name] = Revision(
                    inner, entry.id, _wanted_within(name, wanted), scratch
                )
            elif name not in repository.listed_names:
                raise InputError(
                    f"{name} is a submodule in that revision, and gone today, so its files are not "
                    "at hand. Clone it there, or name the folder that changes with --plan."
                )

    def names(self) -> set[str]:
        inner = {
            f"{at}/{name}" for at, module in self._submodules.items() for name in module.names()
        }
        return {*self._files, *inner}

    def is_unchanged(self) -> bool:
        """Whether the working tree has each of its files as it is."""
        return (
            self._same_content == self._files.keys()
            and all(self._kind(name) == _kind_at(self._today[name]) for name in self._files)
            and all(module.is_unchanged() for module in self._submodules.values())
        )

    def listing(self, store: Store) -> Listing:
        changed = self._files.keys() - self._same_content
        as_committed = set(filter(self._is_unconverted, changed))
        paths = {name: self._today[name] for name in self._same_content}
        paths |= self._git.check_out(self._id, as_committed, convert=False)
        if converted := changed - as_committed:
            as_then = not self._has_same_attributes
            paths |= self._git.check_out(self._id, converted, convert=True, as_then=as_then)
        found = store.list_files(paths, self._repository.root)
        for name, (kind, content) in found.items():
            if kind != "link":
                found[name] = ListedFile(self._kind(name), content)
        for at, module in self._submodules.items():
            found |= {f"{at}/{name}": file for name, file in module.listing(store).items()}
        return found

    def _kind(self, name: str) -> str:
        """A file's kind in the revision, unless git is set to know nothing of modes or links."""
        kind = self._files[name].kind
        if kind == "link":
            return kind if self._git.is_on("core.symlinks", "true") else "file"
        if name in self._today and not self._git.is_on("core.filemode", "true"):
            return "program" if _kind_at(self._today[name]) == "program" else "file"
        return kind

    @cached_property
    def _comparable_paths(self) -> dict[str, str]:
        """The path of today's file, where both are links or neither is."""
        paths = {name: self._today[name] for name in self._files if name in self._today}
        return {
            name: path
            for name, path in paths.items()
            if (self._kind(name) == "link") == (_kind_at(path) == "link")
        }

    @cached_property
    def _plain_ids(self) -> dict[str, str]:
        """The ids of today's files, byte for byte."""
        return {
            name: _id_of(path, self._git.hash_name) for name, path in self._comparable_paths.items()
        }

    @cached_property
    def _committed_ids(self) -> dict[str, str]:
        """The ids that today's files would be committed with, where their bytes differ."""
        differing = [name for name, id_ in self._plain_ids.items() if id_ != self._files[name].id]
        return self._git.committed_ids([name for name in differing if self._kind(name) != "link"])

    @cached_property
    def _same_content(self) -> set[str]:
        ids = self._plain_ids | self._committed_ids
        return {name for name, id_ in ids.items() if id_ == self._files[name].id}

    def _is_unconverted(self, name: str) -> bool:
        """Whether today's file is as git would store it, such as a pointer to a large file."""
        if name not in self._committed_ids or not os.lstat(self._today[name]).st_size:
            return False
        return self._committed_ids[name] == self._plain_ids[name] and self._has_same_attributes

    @cached_property
    def _has_same_attributes(self) -> bool:
        """Whether each .gitattributes is unchanged. If not, a file may have left git-lfs."""
        names = [name for name in self._entries if name.rpartition("/")[2] == ".gitattributes"]
        today = {name: self._today[name] for name in names if name in self._today}
        ids = self._git.committed_ids(today)
        return all(ids.get(name) == self._entries[name].id for name in names)


def _wanted_within(folder: str, wanted: Callable[[str], bool]) -> Callable[[str], bool]:
    return lambda name: wanted(f"{folder}/{name}")


def _kind_at(path: str) -> str:
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return "link"
    return "program" if mode & stat.S_IXUSR else "file"


def _id_of(path: str, hash_name: str) -> str:
    """Git's id of a file's bytes, or of a link's target."""
    status = os.lstat(path)
    digest = hashlib.new(hash_name, b"blob %d\0" % status.st_size)
    if stat.S_ISLNK(status.st_mode):
        digest.update(os.fsencode(os.readlink(path)))
    else:
        with open(path, "rb", buffering=0) as file:
            while chunk := file.read(1 << 16):
                digest.update(chunk)
    return digest.hexdigest()
