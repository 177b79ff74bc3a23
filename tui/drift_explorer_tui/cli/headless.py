"""Running with no app: data to standard output, progress to standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import click

from drift_explorer.display.panels import Choice
from drift_explorer.display.spelling import printable
from drift_explorer.engine.loop import Work, finish, updates
from drift_explorer.errors import InputError
from drift_explorer.export import files, protected
from drift_explorer.result import Result
from drift_explorer.settings.inputs import FOLLOW_SECONDS, Input
from drift_explorer_tui import formats
from drift_explorer_tui.cli import exit_codes

PROGRESS_SECONDS = 0.25


@dataclass(frozen=True)
class Destination:
    format: str
    path: Path | None

    @classmethod
    def checked(cls, export: str | None, path: Path | None, read: Sequence[Input]) -> "Destination":
        if path is None or str(path) == "-":
            if sys.stdout is None:
                raise InputError("Standard output is closed. Name a file with --output.")
            return cls(export or "table", None)
        found = cls(export or formats.implied_by(path), path)
        files.check_writable(path)
        if found.replaced:
            protected.refuse_kept(path, read)
        return found

    @property
    def replaced(self) -> Path | None:
        """The file that the output will take the place of. A stream has none."""
        return None if self.path is None or files.is_stream(self.path) else self.path

    def send(self, result: Result, gated: bool, choice: Choice | None = None) -> bool:
        flags = ["--check"] if gated else []
        return self.write(formats.render(result, self.format, choice, flags))

    def write(self, text: str) -> bool:
        """Write the text, and give False if whoever was reading has gone."""
        try:
            if self.path:
                files.write(self.path, text)
            elif sys.stdout.isatty():  # people read a console, in its own encoding
                sys.stdout.write(text)
                sys.stdout.flush()
            else:  # programs read a pipe, always as UTF-8
                sys.stdout.buffer.write(text.encode())
                sys.stdout.flush()
        except OSError as error:
            # Or Python would try the rest again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                return False
            raise InputError(
                f"Cannot write the output: {error.strerror}. Send it elsewhere."
            ) from None
        return True


def with_progress(work: Work, executor: Executor) -> Result:
    if sys.stderr is None or not sys.stderr.isatty():
        return finish(work, executor)
    try:
        with closing(updates(work, executor, PROGRESS_SECONDS)) as stream:
            for result, progress, _ in stream:  # noqa: B007
                click.echo(
                    f"\r\x1b[K{progress.fraction:4.0%}  {progress.label}", err=True, nl=False
                )
        return result
    finally:
        click.echo("\r\x1b[K", err=True, nl=False)


def exit_code(result: Result) -> int:
    held = [check.held for check in result.checks if check.required]
    if False in held:
        return exit_codes.CHECK_FAILED
    if None in held:
        return exit_codes.CANNOT_TELL
    return exit_codes.PASSED


def follow(log: Input, measure: Callable[[], Result]) -> Iterator[Result]:
    """A result now, and another after each change. A log that is being replaced is waited for."""
    seen = log.stamp()
    yield measure()
    while True:
        while log.stamp() == seen:
            time.sleep(FOLLOW_SECONDS)
        seen = log.stamp()
        try:
            yield measure()
        except InputError as error:
            click.echo(f"Waiting for the next change. {printable(str(error))}", err=True)
