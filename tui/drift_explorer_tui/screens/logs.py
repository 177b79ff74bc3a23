"""Your logs: pick a file, see what was read, name its columns, read the verdict."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from textual.widgets import Select

from drift_explorer import catalog
from drift_explorer.display.panels import Note, Notes, Sheet
from drift_explorer.engine.gather import Gather
from drift_explorer.engine.loop import Progress, Update
from drift_explorer.errors import InputError
from drift_explorer.export import files
from drift_explorer.logs.audit.handover import study_rates
from drift_explorer.logs.instrument import job
from drift_explorer.logs.settings import Column
from drift_explorer.logs.views import first_rows
from drift_explorer.result import WAITING
from drift_explorer.studies.inspection.settings import MOST_DISTRICTS
from drift_explorer.subject import Subject
from drift_explorer_tui import config
from drift_explorer_tui.screens.files import FileScreen
from drift_explorer_tui.screens.settable import SettableScreen, State, blank
from drift_explorer_tui.selection import Selection
from drift_explorer_tui.watch import FOLLOW_SECONDS, stamp
from drift_explorer_tui.widgets.fields import Picker
from drift_explorer_tui.widgets.form import Filling

INSTRUMENTS = list(catalog.INSTRUMENTS)


def write_example(instrument: str, path: Path) -> None:
    from drift_explorer import examples

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Set XDG_CONFIG_HOME.") from None
    files.write(path, examples.log(instrument))


class LogScreen(SettableScreen):
    def __init__(
        self, subject: Subject[Any], given: Mapping[str, Any], follow: bool = False
    ) -> None:
        self._seen: dict[str, Any] | None = None  # the preview
        self._seen_in: tuple[Any, ...] = ()
        self._following, self._stamp = follow, stamp(str(given.get("file")))
        self._instrument = Picker([(name, name) for name in INSTRUMENTS], subject.name)
        super().__init__(subject, Selection(subject, given), self._instrument)

    def on_mount(self) -> None:
        self.set_interval(FOLLOW_SECONDS, self._look_again)
        self.launch(self.selection)

    @property
    def _file(self) -> str | None:
        file: str | None = self.view.chosen.file
        return file

    def launch(self, selection: Selection) -> None:
        (settings,) = selection.request.cells
        if "-" in (
            settings.file,
            getattr(settings, "reference", ""),
            getattr(settings, "roster", ""),
        ):
            raise InputError("The app cannot read standard input. Name a file.", "file")
        if settings.file and (settings.file, settings.sheet) == self._seen_in:
            self._stamp = stamp(settings.file)
            super().launch(selection)
            return
        self.runner.stop()
        self._seen, self._seen_in, self.last_good = None, (), None
        if settings.file:
            self.runner.start(job("preview", "preview", selection.request), self._previewed)
        self.adopt(
            State(selection, blank(selection), Progress(0, "reading") if settings.file else None)
        )

    def _previewed(self, update: Update) -> None:
        self._seen = seen = update.result.input or {}
        self._seen_in, given = (self._file, self.view.chosen.sheet), self.selection.given
        declared = self.view.request.declared
        named = any(isinstance(declared[name].kind, Column) or name == "matrix" for name in given)
        self.page = ""
        self.launch(Selection(self.subject, given if named else seen["guesses"] | given))

    def _look_again(self) -> None:
        if (
            self._following
            and self._file
            and not self.runner.busy
            and stamp(self._file) != self._stamp
        ):
            self._stamp = stamp(self._file)
            if self._seen is None:
                self.launch(self.selection)
            else:  # the last picture stays up meanwhile, so that it does not blink
                self.runner.start(self.subject.work(self.view.request, None), self._followed)

    def _followed(self, update: Update) -> None:
        self.failure = None
        self.updated(update)

    def updated(self, update: Update) -> None:
        used = (update.result.input or {}).get("rows_used", 0)
        label = "following" if self._following else f"{used:,} rows"
        super().updated(update._replace(progress=Progress(1, label)))

    def filling(self) -> Filling:
        return replace(super().filling(), columns=self._seen["columns"] if self._seen else ())

    def sheet(self) -> Sheet:
        sheet, seen = super().sheet(), self._seen
        if not self._file:
            start = {"Start": "start"}
            return Sheet(
                "Press o to open a log, or x to try an example.",
                {"start": self._start},
                start,
                start,
            )
        if not seen or not seen["columns"]:
            return sheet
        page = {} if "File" in sheet.wide else {"File": "preview"}
        return replace(
            sheet,
            panels={**sheet.panels, "preview": partial(first_rows, seen)},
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

    def hints(self) -> dict[str, str]:
        return super().hints() | {"follow": "stop following" if self._following else "follow"}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "use_rates":
            return self.subject.name == "audit" and bool(self.view.result.cells)
        if action in ("follow", "reset"):
            return bool(self._file)
        return super().check_action(action, parameters)

    def open_file(self, path: Path | None) -> None:
        if path:
            self._seen_in = ()
            self.edit(dict.fromkeys(self.selection.given, "") | {"file": str(path)})

    def select(self, selection: Selection) -> None:
        self.launch(selection)  # the file may have changed, so nothing at hand can stand in

    def on_select_changed(self, event: Select.Changed) -> None:
        if event.value != self.subject.name:
            self._instrument.show(self._instrument.choices, self.subject.name)
            self.app.call_later(self.app.action_tab, str(event.value))

    def action_next_instrument(self) -> None:
        self.app.call_later(self.app.next_instrument)

    def action_choose_file(self) -> None:
        self.app.push_screen(FileScreen(), self.open_file)

    def action_example(self) -> None:
        path, request = config.folder() / f"example-{self.subject.name}.csv", self.view.request
        writing = [partial(write_example, self.subject.name, path)]
        self.runner.start(
            Gather(request, writing, lambda _: request.result(WAITING, [])),
            lambda _: self.open_file(path),
        )
        self.progress = Progress(0, "running the study")
        self.redraw()

    def action_follow(self) -> None:
        self._following, self._stamp = not self._following, None
        self.launch(self.selection) if not self._following else self.redraw()

    def action_reset(self) -> None:
        self.open_file(Path(str(self._file)))

    def action_use_rates(self) -> None:
        try:
            rates, words = study_rates(self.view.result, MOST_DISTRICTS)
        except InputError as error:
            self.notify(str(error), severity="warning", markup=False)
        else:
            self.notify(words, markup=False)
            self.app.call_later(self.app.load, "inspection", {"rates": [rates]})
