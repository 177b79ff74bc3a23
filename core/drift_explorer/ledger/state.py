"""A ledger's file, what it says so far, and the rules for adding to it."""

import errno
import math
import os
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from drift_explorer.errors import InputError
from drift_explorer.ledger import entries
from drift_explorer.ledger.entries import LedgerEntry, Role, identity

NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)
RETRY_SECONDS = 0.005


class LedgerState:
    def __init__(self, path: Path, budget: int | None, lower_is_better: bool | None = None) -> None:
        self._lower_is_better = None if lower_is_better is None else bool(lower_is_better)
        self._path, self.budget = path, budget
        self._bytes = self._lines = 0
        self._last_line = b""  # the last that was read, which shows that the file is still the same
        self.thread_lock = threading.RLock()  # a search may evaluate from several threads
        self._readings: dict[Role, dict[int, LedgerEntry]] = defaultdict(dict)
        self._rulers: dict[int, str] = {}
        self.searches: dict[int, list[LedgerEntry]] = defaultdict(list)  # of unfinished rounds
        self.spent = Counter[int]()

    def reading(self, round_: int, role: Role) -> LedgerEntry | None:
        return self._readings[role].get(round_)

    def deployed(self) -> list[LedgerEntry]:
        """The score of each finished round, in order."""
        scores = self._readings["score"]
        return [scores[number] for number in sorted(scores)]

    def first_deployed(self, before: float = math.inf) -> LedgerEntry | None:
        """The score of the first finished round, among those before this one."""
        scores = self._readings["score"]
        rounds = [number for number in scores if number < before]
        return scores[min(rounds)] if rounds else None

    def last_deployed(self, before: float = math.inf) -> LedgerEntry | None:
        """The score of the last finished round, among those before this one."""
        scores = self._readings["score"]
        rounds = [number for number in scores if number < before]
        return scores[max(rounds)] if rounds else None

    @property
    def unused_round(self) -> int:
        return max(self.spent, default=0) + 1

    @property
    def open_round(self) -> int:
        """The round that was left unfinished last, or else the next."""
        last = self.last_deployed()
        after_last = last.round + 1 if last else 1
        return max(self.unused_round - 1, after_last)

    @contextmanager
    def writing(self, patience_seconds: float = 0) -> Iterator[None]:
        """Keep every other writer out. One that is there already is waited for that long."""
        from filelock import FileLock, Timeout

        lock_file = Path(f"{self._path}{entries.LOCK_ENDING}")
        # Such as poetry.lock: to lock a file may empty it.
        if not self._path.exists() and lock_file.is_file() and lock_file.stat().st_size:
            raise InputError(f"{lock_file} is in use for something else. Rename the ledger.")
        # A soft lock is a mere file, which outlives a killed writer and then keeps out the next.
        lock = FileLock(lock_file, fallback_to_soft=False)
        try:
            if self._path.exists():
                self._path.open("ab").close()  # find out now, before a reading is paid for
            lock.acquire(patience_seconds, RETRY_SECONDS)
        except Timeout:
            raise InputError(f"Another writer has {self._path} open. Let it finish.") from None
        except OSError as error:
            if error.errno in NO_LOCKS:
                raise InputError(
                    f"The file system of {self._path} has no locks, so two writers could spoil "
                    "the ledger. Keep it on a local disk, or mount this one with locks."
                ) from None
            raise InputError(
                f"Cannot write {self._path}: {error.strerror}. Check the path."
            ) from None
        try:
            self._end_cut_line()
            yield
        finally:
            lock.release()

    def _end_cut_line(self) -> None:
        """Give a last line its end if it has none, so that it spoils no other."""
        with self.thread_lock:
            if unfinished := self.catch_up():
                # Parsed only to refuse a file that is no ledger, before anything is added to it.
                list(entries.parse_lines(str(self._path), [unfinished], self._lines + 1))
                self._write(b"\n")

    def catch_up(self) -> bytes:
        """Take in the lines added since the last look. Returns a last line that has no end."""
        seen = b""
        if self._path.exists():
            with self._path.open("rb") as file:
                file.seek(self._bytes - len(self._last_line))
                seen = file.read()
        if not seen.startswith(self._last_line):
            raise InputError(
                f"{self._path} was moved or changed while it was open. Put it back, or go on with "
                "a new Ledger(…)."
            )
        whole, newline, rest = seen.removeprefix(self._last_line).rpartition(b"\n")
        lines = whole.split(b"\n") if newline else []
        for entry in list(entries.parse_lines(str(self._path), lines, self._lines + 1)):
            if isinstance(entry, LedgerEntry):
                self._take(entry)
        self._bytes += len(whole + newline)
        self._lines += len(lines)
        if lines:
            self._last_line = lines[-1] + b"\n"
        return rest

    def _take(self, entry: LedgerEntry) -> None:
        self.spent[entry.round] += 1
        if entry.role != "bridge":
            self._rulers[entry.round] = entry.evaluator
        if entry.role == "search":
            self.searches[entry.round].append(entry)
        else:
            self._readings[entry.role][entry.round] = entry
        if entry.role == "score":
            self.searches.pop(entry.round, None)

    def check_ruler(self, round_: int, evaluator: str) -> None:
        if self._rulers.get(round_, evaluator) != evaluator:
            raise InputError(
                f"Round {round_} was begun with the evaluator {self._rulers[round_]!r}, not "
                f"{evaluator!r}. Finish it with the same one, or leave it for a new "
                "round with ledger.round(restart=True)."
            )

    def append(self, entry: LedgerEntry) -> None:
        with self.thread_lock:
            self._check(entry)
            self._write(replace(entry, lower_is_better=self._lower_is_better).line())

    def append_all(self, round_: Sequence[LedgerEntry]) -> None:
        """A whole round, in one write."""
        self._write(b"".join(entry.line() for entry in round_))

    def _check(self, entry: LedgerEntry) -> None:
        if entry.role != "bridge":
            self.check_ruler(entry.round, entry.evaluator)
        if self.reading(entry.round, entry.role):
            raise InputError(
                f"Round {entry.round} has its {entry.role} already. Leave this one out."
            )
        if self.budget is not None and self.spent[entry.round] >= self.budget:
            raise InputError(
                f"Round {entry.round} has spent its budget of {self.budget}. Raise it."
            )
        if entry.role in ("rescore", "bridge", "frozen"):
            if entry.role == "frozen":
                meant = self.first_deployed(before=entry.round)
            else:
                meant = self.last_deployed(before=entry.round)
            if meant and identity(meant.plan) != identity(entry.plan):
                raise InputError(
                    f"A {entry.role} in round {entry.round} scores the plan of round "
                    f"{meant.round}, {meant.plan!r:.60}. Score that one."
                )

    def _write(self, data: bytes) -> None:
        """Append and sync, so that no reading is returned that a crash could lose."""
        self.catch_up()
        with self._path.open("ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        self.catch_up()
