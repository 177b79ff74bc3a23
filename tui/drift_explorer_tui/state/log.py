"""Your logs: pick a file, see what was read, name its columns, read the verdict."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from drift_explorer.display.panels import Note, Notes, Sheet
from drift_explorer.display.view import View
from drift_explorer.engine.gather import Gather
from drift_explorer.engine.loop import Progress, Update
from drift_explorer.errors import InputError
from drift_explorer.export import files
from drift_explorer.logs.instrument import job
from drift_explorer.logs.settings import Column
from drift_explorer.logs.views import first_rows
from drift_explorer.result import WAITING
from drift_explorer.subject import Subject
from drift_explorer_tui.state.inquiry import Filling, Inquiry, Snapshot
from drift_explorer_tui.state.runner import Workers
from drift_explorer_tui.state.selection import Selection
from drift_explorer_tui.state.source import blank
from drift_explorer_tui.state.tab import Tab
from drift_explorer_tui.state.watch import stamp


def write_example(instrument: str, path: Path) -> None:
    from drift_explorer import examples

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Set XDG_CONFIG_HOME.") from None
    files.write(path, examples.log(instrument))


class LogTab(Tab):
    """A file is previewed first, and then measured."""

    inquiry: Inquiry

    def __init__(self, subject: Subject[Any], given: Mapping[str, Any], workers: Workers) -> None:
        inquiry = Inquiry(subject, Selection(subject, given), workers)
        super().__init__(subject.name, subject, inquiry, workers)
        self.following = False
        self._preview: dict[str, Any] | None = None
        self._previewed_in: tuple[Any, ...] = ()
        self._stamp = stamp(str(given.get("file")))

    @property
    def file(self) -> str | None:
        file: str | None = self.view.chosen.file
        return file

    def start(self) -> None:
        self._run(self.inquiry.selection)

    def _run(self, selection: Selection) -> None:
        """Always anew: the file may have changed, so nothing at hand can stand in."""
        (settings,) = selection.request.cells
        if "-" in [getattr(settings, name, "") for name in ("file", "reference", "roster")]:
            raise InputError("The app cannot read standard input. Name a file.", "file")
        if settings.file and (settings.file, settings.sheet) == self._previewed_in:
            self._stamp = stamp(settings.file)
            work = self.subject.work(selection.request, None)
            self.inquiry.runner.start(work, self._measured)
            self.inquiry.restore(Snapshot(selection, blank(selection.request), work.progress()))
            return
        self._preview, self._previewed_in, self.inquiry.last_good = None, (), None
        self.inquiry.hold(selection, Progress(0, "reading") if settings.file else None)
        if settings.file:
            self.inquiry.runner.start(job("preview", "preview", selection.request), self._previewed)

    def _previewed(self, update: Update) -> None:
        self._preview = update.result.input or {}
        self._previewed_in = self.file, self.view.chosen.sheet
        given, declared = self.inquiry.selection.given, self.view.request.declared
        named = any(isinstance(declared[name].kind, Column) or name == "matrix" for name in given)
        self._wanted_page = ""
        self._run(Selection(self.subject, given if named else self._preview["guesses"] | given))

    def _measured(self, update: Update) -> None:
        used = (update.result.input or {}).get("rows_used", 0)
        label = "following" if self.following else f"{used:,} rows"
        self.inquiry.updated(update._replace(progress=Progress(1, label)))

    def look_again(self) -> None:
        """Read a followed file, if it has changed."""
        if not self.file or self.inquiry.busy or stamp(self.file) == self._stamp:
            return
        self._stamp = stamp(self.file)
        if self._preview is None:
            self.start()
        else:  # the last picture stays up meanwhile, so that it does not blink
            self.inquiry.runner.start(self.subject.work(self.view.request, None), self._followed)

    def _followed(self, update: Update) -> None:
        self.inquiry.failure = None
        self._measured(update)

    def follow_or_stop(self) -> None:
        self.following, self._stamp = not self.following, None
        if self.following:
            self.changed()
        else:
            self.start()

    def open_file(self, path: Path) -> None:
        self._previewed_in, self.inquiry.draft = (), {}
        self.edit(dict.fromkeys(self.inquiry.selection.given, "") | {"file": str(path)})

    def open_example(self, folder: Path) -> None:
        path, request = folder / f"example-{self.name}.csv", self.view.request
        writing = [partial(write_example, self.name, path)]
        work = Gather(request, writing, lambda _: request.result(WAITING, []))
        self.inquiry.runner.start(work, lambda _: self.open_file(path))
        self.inquiry.progress = Progress(0, "running the study")
        self.changed()

    def filling(self) -> Filling:
        columns = self._preview["columns"] if self._preview else ()
        return replace(super().filling(), columns=columns)

    def _sheet_of(self, view: View[Any]) -> Sheet:
        if not self.file:
            start, sentence = {"Start": "start"}, "Press o to open a log, or x to try an example."
            return Sheet(sentence, {"start": self._start}, start, start)
        sheet = self.subject.sheet(view)
        if not self._preview or not self._preview["columns"]:
            return sheet
        page = {} if "File" in sheet.wide else {"File": "preview"}
        return replace(
            sheet,
            panels={**sheet.panels, "preview": partial(first_rows, self._preview)},
            wide={**sheet.wide, **page},
            narrow={**sheet.narrow, **page},
        )

    def _start(self) -> Notes:
        about = self.subject.about.replace("**", "").replace("`", "").split("\n\n")[:-1]
        steps = [
            Note(
                "Open a log: CSV, TSV, JSON Lines, Parquet or xlsx. It is only read.", "o", "blue"
            ),
            Note("Try an example that the matching study writes.", "x", "blue"),
            Note("Switch instrument: split, audit or recovery.", "i", "blue"),
        ]
        return Notes(
            self.subject.title, steps + [Note(each) for part in about for each in ("", part)]
        )
