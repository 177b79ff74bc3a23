"""Running the user's command once. One that fails, hangs or floods its output gives no score."""

import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import psutil

from drift_explorer.errors import CommandError

MOST_OUTPUT = 500_000_000  # bytes
KEPT_OUTPUT = 32_000_000  # of its end: the last line may have a score for each item
SHOWN_LINES, SHOWN_WIDTH = 12, 200


class Finished(NamedTuple):
    output: bytes
    errors: bytes
    seconds: float

    def ending(self) -> list[str]:
        """The last lines of both streams, to show."""
        lines = []
        for stream in (self.output, self.errors):
            lines += stream[-100_000:].decode(errors="replace").splitlines()[-SHOWN_LINES:]
        return [line[:SHOWN_WIDTH] for line in lines]


def run(
    words: Sequence[str], folder: Path, environment: Mapping[str, str], timeout: float | None
) -> Finished:
    began = time.perf_counter()
    try:
        process = subprocess.Popen(
            words,
            cwd=folder,
            env={**environment, "PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # so that its children can be ended with it
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CommandError(f"Cannot run {shlex.quote(words[0])}: {cause}.") from None
    faults: list[str] = []

    def end(fault: str = "") -> None:
        if fault:
            faults.append(fault)
        _kill_all(process)

    def drain(stream: IO[bytes], kept: bytearray) -> None:
        total = 0
        with stream:
            while chunk := os.read(stream.fileno(), 1 << 20):
                kept += chunk
                if len(kept) > 2 * KEPT_OUTPUT:
                    del kept[:-KEPT_OUTPUT]
                total += len(chunk)
                if total > MOST_OUTPUT:
                    end(f"wrote over {MOST_OUTPUT // 10**6} MB, and was ended")
                    return

    output, errors = bytearray(), bytearray()
    streams = (process.stdout, output), (process.stderr, errors)
    readers = [threading.Thread(target=drain, args=stream, daemon=True) for stream in streams]
    # Waiting with a timeout would poll, and so round the time up.
    watch = threading.Timer(timeout or 0, end, [f"took over {timeout or 0:g} s, and was ended"])
    try:
        for reader in readers:
            reader.start()
        if timeout:
            watch.start()
        code = process.wait()
        seconds = time.perf_counter() - began
    finally:
        watch.cancel()
        end()
        process.wait()
    for reader in readers:
        reader.join(2)  # a daemon that it started may hold the stream open
    finished = Finished(bytes(output), bytes(errors), seconds)
    if code or faults:
        if faults:
            fault = faults[0]
        elif code > 0:
            fault = f"exited with {code}"
        else:
            fault = f"died of signal {-code}"
        raise CommandError(f"{shlex.quote(Path(words[0]).name)} {fault}.", finished.ending())
    return finished


def _kill_all(process: subprocess.Popen[bytes]) -> None:
    """Kill its descendants, and all in its session: a child may have a group of its own."""
    found = set()
    if process.returncode is None:
        with suppress(psutil.Error):
            found = {child.pid for child in psutil.Process(process.pid).children(recursive=True)}
    # Its own group goes first and at once, or a script would go on after its child has died.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    killed: set[int] = set()
    while new := (found | _in_session(process.pid)) - killed:  # one may just have started another
        for pid in new:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)
        killed |= new


def _in_session(session: int) -> set[int]:
    members = set()
    for pid in psutil.pids():
        with suppress(ProcessLookupError, PermissionError):
            if os.getsid(pid) == session:
                members.add(pid)
    return members
