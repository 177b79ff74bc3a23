"""The folders that are `track`'s own. Whatever it writes or removes goes through here."""

# pathlib would double the time that a large tree takes.
# ruff: noqa: PTH102, PTH108, PTH112, PTH114

import os
import shutil
from pathlib import Path

from drift_explorer.errors import InputError


class OwnFolder:
    """Names are relative to it. No name leads out of it, whatever links it holds."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def cleared(self, name: str) -> str:
        """The path for `name`, with nothing at it and only real folders on the way to it."""
        parts = name.split("/")
        if {"", ".", ".."} & set(parts):
            raise InputError(f"{name!r} leads out of {self.path}. Start a new --ledger.")
        path = str(self.path)
        for part in parts[:-1]:
            path = f"{path}/{part}"
            _make_real_folder(path)
        path = f"{path}/{parts[-1]}"
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        elif os.path.lexists(path):
            os.unlink(path)
        return path


def _make_real_folder(path: str) -> None:
    """A link to a folder becomes a folder of links, so that all that it showed is still there."""
    if os.path.isdir(path) and not os.path.islink(path):
        return
    shown = list(Path(path).resolve().iterdir()) if os.path.isdir(path) else []
    if os.path.lexists(path):
        os.unlink(path)
    os.mkdir(path)
    for each in shown:
        Path(path, each.name).symlink_to(each)
