"""The pairs of earlier calls that did not pass. A call on the same two plans adds to them."""

import json
import os
import re
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec
from msgspec import Struct

from drift_explorer.track.folders import OwnFolder
from drift_explorer.track.pairs import name_of
from drift_explorer.track.settings import TrackSettings
from drift_explorer.track.settling import Pair

ENDING = ".pairs"
KEPT_SECONDS = 86_400  # after the last try. Later, what track cannot see may well have changed
# Variables that differ between two terminals, or two runs of a CI job, and that no score rests on.
PASSING_VARIABLES = re.compile(
    r"_|(OLD)?PWD|SHLVL|COLUMNS|LINES|DISPLAY|STY|GPG_TTY|INVOCATION_ID|JOURNAL_STREAM|HOSTNAME|CI"
    r"|(COLOR|I)?TERM.*|TMUX.*|WINDOW.*|(SSH|XDG_SESSION|DBUS|VSCODE|KITTY|WT|STARSHIP|ATUIN)_.*"
    r"|(GITHUB|RUNNER|ACTIONS|CI|CIRCLE|BUILD|BUILDKITE|SYSTEMD)_.*"
)


class _Try(Struct, frozen=True):
    """One call's line in the file. Of the user's files, variables and flags it has only hashes."""

    seed: int  # of its order of runs, which a call shares with the one that resumes it
    files: list[str]
    environment: str
    question: str
    pairs: list[tuple[object, object]]


class EarlierTries:
    """The pairs that are kept for one `job`. `stamps` are those of the files that it names now."""

    def __init__(
        self,
        folder: OwnFolder,
        job: object,
        settings: TrackSettings,
        stamps: Collection[str],
        seed: int,
    ) -> None:
        self._folder, self._name, self._seed = folder, f"{name_of(job)}{ENDING}", seed
        self._environment = _environment_stamp()
        self._question = name_of(
            repr(replace(settings, repeats=1, give_up_after=None, warmup=None))
        )
        _clear_stale(folder)
        path = folder.path / self._name
        self._tries: list[_Try] = []
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(msgspec.DecodeError, UnicodeError):  # cut off by a kill
                self._tries.append(msgspec.json.decode(line, type=_Try))
        # Those of another environment stay in the file, for a call that returns to it.
        usable = {
            earlier.seed: earlier.pairs
            for earlier in self._tries
            if earlier.environment == self._environment and set(earlier.files) <= set(stamps)
        }
        self.are_outdated = bool(self._tries) and not usable
        usable.pop(seed, None)  # a call was killed as it ended, and this one has read them again
        self.pairs = [Pair._make(pair) for pairs in usable.values() for pair in pairs]

    def conclude(self, fresh: Sequence[Pair], files: Collection[str], passed: bool) -> None:
        """Keep this call's pairs, or drop all after a pass, when there is nothing left to try for.

        A pass under other flags, such as a wider tolerance, leaves the first question open.
        """
        if passed and all(earlier.question == self._question for earlier in self._tries):
            self._folder.clear(self._name)
            return
        this = _Try(self._seed, sorted(files), self._environment, self._question, [*fresh])
        self._folder.append(self._name, f"\n{json.dumps(msgspec.structs.asdict(this))}".encode())


def _environment_stamp() -> str:
    lasting = [item for item in os.environ.items() if not PASSING_VARIABLES.fullmatch(item[0])]
    return name_of(sorted(lasting))


def _clear_stale(folder: OwnFolder) -> None:
    for path in folder.path.glob(f"*{ENDING}"):
        with suppress(FileNotFoundError):  # another call has just cleared it
            if time.time() - path.lstat().st_mtime > KEPT_SECONDS:
                folder.clear(path.name)
