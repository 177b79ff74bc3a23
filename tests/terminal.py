"""The real command in a pseudo-terminal. As a script, it checks that an installed app runs."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("drift-explorer"))
FIRST_NUMBERS = "of runs the score"


class Terminal:
    def __init__(self, *arguments, command=COMMAND, **environment):
        self._near, far = pty.openpty()
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("HHHH", 36, 120, 0, 0))
        usual = {
            name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")
        }
        self.process = subprocess.Popen(
            [command, *arguments],
            stdin=far,
            stdout=far,
            stderr=far,
            start_new_session=True,
            env=usual | {"TERM": "xterm-256color"} | environment,
        )
        os.close(far)
        self.seen = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._near)

    def read(self, seconds):
        """Take in what comes within that time. False once the terminal has closed."""
        if select.select([self._near], [], [], seconds)[0]:
            try:
                self.seen += (chunk := os.read(self._near, 1 << 16))
            except OSError:
                return False
            return bool(chunk)
        return True

    def idle(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.read(left)

    def wait_for(self, text, patience=60):
        end = time.monotonic() + patience
        while text.encode() not in self.seen:
            assert self.read(0.1), self.seen[-2000:]
            assert time.monotonic() < end, self.seen[-2000:]
        self.seen = self.seen.partition(text.encode())[2]

    def press(self, keys):
        self.seen = b""
        os.write(self._near, keys.encode(errors="surrogateescape"))

    def exit_code(self, patience=30):
        end = time.monotonic() + patience
        while self.process.poll() is None and time.monotonic() < end:
            self.read(0.05)
        return self.process.poll()


if __name__ == "__main__":
    for words, text in (([], FIRST_NUMBERS), (["tour"], "next scene"), (["play"], "How to play")):
        with Terminal(*words, command=sys.argv[1]) as terminal:
            terminal.wait_for(text)
            terminal.press("q")
            if terminal.exit_code() != 0:
                sys.exit(f"The app did not end well. Its arguments were {words}.")
