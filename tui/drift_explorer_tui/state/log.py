"""Your logs: pick a file, see what was read, name its columns, read the verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from drift_explorer import catalog
from drift_explorer.display.panels import Note, Notes, Panel, Sheet
from drift_explorer.display.view import View, blank
from drift_explorer.engine.gather import Gather
from drift_explorer.engine.loop import Progress, Update
from drift_explorer.errors import InputError
from drift_explorer.export import files
from drift_explorer.questions.instrument import previewing
from drift_explorer.questions.views import columns_of
from drift_explorer.result import WAITING
from drift_explorer.settings.inputs import STANDARD_INPUT, Input
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.settings import ColumnName, Layout, LogSettings
from drift_explorer.sources.suggestion import in_layout, suggested
from drift_explorer.subject import Instrument
from drift_explorer.tour import Scene
from drift_explorer_tui.state.inquiry import Filling, Inquiry, Snapshot
from drift_explorer_tui.state.runner import Workers
from drift_explorer_tui.state.selection import Selection
from drift_explorer_tui.state.tab import Tab


def write_example(instrument: str, path: Path) -> None:
    from drift_explorer import examples

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Set XDG_CONFIG_HOME.") from None
    files.write(path, examples.log(instrument))


def _how_read(settings: LogSettings) -> tuple[Any, ...]:
    """The settings that decide which columns there are."""
    return settings.file, settings.no_header, settings.sheet, settings.rows, settings.encoding


class LogTab(Tab):
    """A file is previewed first, and then measured."""

    subject: Instrument[Any]
    inquiry: Inquiry

    def __init__(
        self, subject: Instrument[Any], given: Mapping[str, Any], workers: Workers, examples: Path
    ) -> None:
        """`examples` is the folder that the example is written to."""
        inquiry = Inquiry(subject, Selection(subject, given), workers)
        super().__init__(subject.name, subject, inquiry, workers)
        self._example = examples / f"example-{subject.name}.csv"
        self.following = False
        self.log_layout: Layout | None = None  # known once the file has been previewed
        self._picked = False  # the layout, by the user
        # Called with the instrument that a file fits better, when it has just been opened.
        self.fits_better: Callable[[str], None] = lambda instrument: None
        self._may_switch = False
        self._prompt = ""  # for the columns that a layout needs
        self._preview: dict[str, Any] | None = None
        self._previewed_in: tuple[Any, ...] = ()
        self._stamp: object = None

    @property
    def file(self) -> Input | None:
        file: Input | None = self.view.chosen.file
        return file

    def start(self) -> None:
        self._run(self.inquiry.selection)

    def _run(self, selection: Selection) -> None:
        """Always anew: the file may have changed, so nothing at hand can stand in."""
        (settings,) = selection.request.cells
        if any(STANDARD_INPUT in each.names for each in self.subject.reads(settings)):
            raise InputError("The app cannot read standard input. Name a file.", "file")
        self._prompt = ""
        if settings.file and _how_read(settings) == self._previewed_in:
            if self._lacks_columns(selection):
                return
            self._stamp = settings.file.stamp()
            work = self.subject.work(selection.request, None)
            self.inquiry.runner.start(work, self._measured)
            self.inquiry.restore(Snapshot(selection, blank(selection.request), work.progress()))
            return
        self._preview, self._previewed_in, self.inquiry.last_good = None, (), None
        self.log_layout, self._picked = None, False
        self.inquiry.hold(selection, Progress(0, "reading") if settings.file else None)
        if settings.file:
            self._stamp = settings.file.stamp()
            self.inquiry.runner.start(previewing(selection.request), self._previewed)

    def _previewed(self, update: Update) -> None:
        self._preview = update.result.input or {}
        self._previewed_in = _how_read(self.view.chosen)
        self._wanted_page, given = "", self.inquiry.selection.given
        may_switch, self._may_switch = self._may_switch, False
        if self.columns:  # a ledger has none
            suggestion = suggested(self.subject.settings_class, self.columns, given, self._usual)
            self.log_layout = suggestion.layout
            declared = self.view.request.declared
            if not any(isinstance(declared[name].kind, ColumnName) for name in given):
                given = suggestion.settings | given
        self._run(Selection(self.subject, given))
        if may_switch and (better := self._better_instrument()):
            self.fits_better(better)

    @property
    def columns(self) -> Sequence[str]:
        return self._preview["columns"] if self._preview else ()

    @property
    def _usual(self) -> Mapping[str, Sequence[str]]:
        return self._preview["usual"] if self._preview else {}

    def _better_instrument(self) -> str | None:
        """One that finds all the columns that it needs, where this one does not."""
        fitting = [name for name in catalog.INSTRUMENTS if self.columns and self._fits(name)]
        return None if self.name in fitting else next(iter(fitting), None)

    def _fits(self, instrument: str) -> bool:
        found = suggested(catalog.subject(instrument).settings_class, self.columns, {}, self._usual)
        return not found.missing

    def pick_layout(self, layout: Layout) -> None:
        settings_class = self.subject.settings_class
        self.log_layout, self._picked, self.inquiry.last_good = layout, True, None
        given, foreign = self.inquiry.selection.given, settings_class.foreign(layout)
        kept = {name: value for name, value in given.items() if name not in foreign}
        guesses = in_layout(settings_class, layout, self.columns, kept, self._usual).settings
        # Said aloud, since the columns' names alone may point to another layout.
        own = {name: name for name in layout.needs if Header("", self.columns).has(name)}
        self._run(Selection(self.subject, own | guesses | kept))

    def _lacks_columns(self, selection: Selection) -> bool:
        """If the user's layout still needs some, ask for them, and do not measure yet."""
        needs = self.log_layout.needs if self.log_layout and self._picked else ()
        if missing := [name for name in needs if name not in selection.given]:
            self._prompt = f"Press s, and choose the column for {' and '.join(missing)}."
            self.inquiry.hold(selection)
        return bool(missing)

    def _measured(self, update: Update) -> None:
        used = (update.result.input or {}).get("rows_used", 0)
        label = "following" if self.following else f"{used:,} rows"
        self.inquiry.updated(update._replace(progress=Progress(1, label)))

    def look_again(self) -> None:
        """Read a followed file, if it has changed."""
        if not self.file or self.inquiry.busy or self.file.stamp() == self._stamp:
            return
        self._stamp = self.file.stamp()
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

    def open_file(self, file: Input, may_switch: bool = False) -> None:
        self._previewed_in, self.inquiry.draft, self._may_switch = (), {}, may_switch
        emptied = dict.fromkeys(self.inquiry.selection.given, "")
        self.inquiry.edit(emptied, lambda _: self._run(Selection(self.subject, {"file": file})))

    def _run_scene(self, scene: Scene) -> None:
        self.inquiry.hold(Selection(self.subject, {}))
        self.open_example()

    @property
    def _in_scene(self) -> bool:
        return self.inquiry.selection.given == {"file": Input((str(self._example),))}

    def open_example(self) -> None:
        path, request = self._example, self.view.request
        writing = [partial(write_example, self.name, path)]
        work = Gather(request, writing, lambda _: request.result(WAITING, []))
        self.inquiry.runner.start(work, lambda _: self.open_file(Input((str(path),))))
        self.inquiry.progress = Progress(0, "running the study")
        self.changed()

    def filling(self) -> Filling:
        """Only the fields of the log's layout, and none before there is a file."""
        filling, layout = super().filling(), self.log_layout
        specs = [spec for spec in filling.declared.values() if not spec.positional]
        front: Sequence[str] = ()
        if layout:
            front = (*layout.needs, *layout.often)
            hidden = {*front, layout.switch, *self.subject.settings_class.foreign(layout)}
        elif self._preview:  # a ledger
            hidden = {spec.name for spec in specs if isinstance(spec.kind, ColumnName)}
        else:  # a file that cannot be read may need its sheet named
            hidden = set() if self.source.failure else {spec.name for spec in specs}
        set_anyway = self.inquiry.selection.given.keys() - set(front)
        if layout:
            set_anyway.discard(layout.switch)
        behind = [spec.name for spec in specs if spec.name not in hidden - set_anyway]
        return replace(filling, front=front, behind=behind, columns=self.columns)

    def sentence(self, sheet: Sheet) -> Note:
        note = super().sentence(sheet)
        if self.source.failure and (better := self._better_instrument()):
            return note._replace(text=f"This looks like a log for {better}: press i. {note.text}")
        return note

    def _sheet_of(self, view: View[Any]) -> Sheet:
        if not self.file:
            start, sentence = {"Start": "start"}, "Press o to open a log."
            if self.subject.example:
                sentence = "Press o to open a log, or x to try an example."
            return Sheet(sentence, {"start": self._start}, start, start)
        sheet = self.subject.sheet(view)
        panels, page = dict(sheet.panels), {}
        if "checks" in panels:
            panels["checks"] = partial(self._checks, sheet.panels["checks"])
        if self._preview and self.columns:
            panels["columns"] = partial(columns_of, self._preview, self._roles())
            if "File" not in sheet.wide:
                page = {"File": "columns"}
        return replace(
            sheet,
            sentence=self._prompt or sheet.sentence,
            panels=panels,
            wide={**sheet.wide, **page},
            narrow={**sheet.narrow, **page},
        )

    def _checks(self, build: Callable[[], Panel]) -> Notes:
        checks = build()
        assert isinstance(checks, Notes)
        notes = [note._replace(text=self._worded(note.text)) for note in checks.notes]
        return replace(checks, notes=notes)

    def _roles(self) -> dict[str, str]:
        """What each column was read as, or else is to be."""
        used = (self.view.result.input or {}).get("columns")
        if used is None:
            used = {name: [text] for name, text in self.inquiry.selection.texts().items()}
        return {column: role for role, columns in used.items() for column in columns}

    def _start(self) -> Notes:
        notes = [
            Note("*Open a log.* Its columns suggest the instrument. It is only read.", "o", "blue"),
        ]
        if self.subject.example:
            notes.append(Note("*Try an example* that the matching study writes.", "x", "blue"))
        notes.append(Note("*Switch instrument.* Each answers one question:", "i", "blue"))
        for name in catalog.INSTRUMENTS:
            mark = "  ›" if name == self.name else "   "
            notes.append(Note(f"*{name}*: {catalog.subject(name).title}", mark, "blue"))
        for paragraph in self.subject.about.split("\n\n")[:-1]:
            notes += [Note(""), Note(paragraph)]
        return Notes("Start from a file", [note._replace(styled=True) for note in notes])
