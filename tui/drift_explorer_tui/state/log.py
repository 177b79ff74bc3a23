"""Your logs: pick a file, find its question, name what is left to name, read the verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any

from drift_explorer import catalog, first_look
from drift_explorer.display.panels import Note, Notes, Panel, Sheet
from drift_explorer.display.view import View, blank
from drift_explorer.engine.gather import Gather
from drift_explorer.engine.loop import Progress, Update
from drift_explorer.errors import InputError
from drift_explorer.export import files
from drift_explorer.questions.offers import Fit, Offer
from drift_explorer.questions.views import columns_of
from drift_explorer.result import WAITING, Result
from drift_explorer.settings.declaring import settings_of
from drift_explorer.settings.inputs import STANDARD_INPUT, Input
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.settings import ColumnName, Layout, LogSettings
from drift_explorer.sources.suggestion import in_layout, suggest_settings
from drift_explorer.subject import Instrument
from drift_explorer.tour import Scene
from drift_explorer_tui.state.inquiry import Filling, Inquiry, Snapshot
from drift_explorer_tui.state.look import Look, how_read
from drift_explorer_tui.state.runner import Workers
from drift_explorer_tui.state.selection import Selection
from drift_explorer_tui.state.tab import Tab

_OPENING_SETTINGS = settings_of(LogSettings).keys() - {"where"}


def write_example(instrument: str, path: Path) -> None:
    from drift_explorer import examples

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Set XDG_CONFIG_HOME.") from None
    files.write(path, examples.log(instrument))


class LogStage(Enum):
    """How far the tab has come with its file."""

    NO_FILE = auto()
    LOOKING = auto()  # at the file, for this instrument. It stays so if the file cannot be read
    LOOKING_FOR_ANY = auto()  # the same, for whichever instrument the file suggests
    CHOOSING = auto()  # no question fits best, so the user must pick one
    NAMING = auto()  # the user has picked a layout, and has yet to name its columns
    MEASURING = auto()  # or measured


_Reading = tuple[LogStage, Look | None, Offer | None, Layout | None]


class LogTab(Tab):
    """A file is looked at first, and then measured."""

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
        self.stage = LogStage.NO_FILE
        self.look: Look | None = None  # from CHOOSING on
        self.log_layout: Layout | None = None  # from NAMING on, unless the file is a ledger
        self._offer: Offer | None = None  # that the settings came from
        self._stamp: object = None
        self._own_reading: _Reading = self.stage, None, None, None  # from before the tour
        self._left_for_detail: tuple[str, str] | None = None  # the setting, and the page before
        # What a look at a file may call for, and this tab cannot do itself.
        self.ask: Callable[[], None] = lambda: None
        self.pass_on: Callable[[Look, Offer], None] = lambda look, offer: None
        self.show_saved: Callable[[Result], None] = lambda result: None

    @property
    def file(self) -> Input | None:
        file: Input | None = self.view.chosen.file
        return file

    @property
    def columns(self) -> Sequence[str]:
        return self.look.columns if self.look else ()

    @property
    def has_no_question(self) -> bool:
        """Whether it holds a file that may yet go to any instrument."""
        return self.stage in (LogStage.LOOKING_FOR_ANY, LogStage.CHOOSING)

    @property
    def is_answered(self) -> bool:
        """Whether there is an answer, or one on its way, so that the form is not needed."""
        return self.stage is LogStage.MEASURING and not self.source.failure

    @property
    def offer(self) -> Offer | None:
        """The question that is being answered, until the user changes what it rests on."""
        if self._offer is None or self.look is None or self.stage is not LogStage.MEASURING:
            return None
        offered = self.subject.request(first_look.settings_for(self._offer, self.look.given))
        for name, spec in offered.declared.items():
            matters = name in self._offer.settings or isinstance(spec.kind, ColumnName)
            if matters and offered.values[name] != self.view.request.values[name]:
                return None
        return self._offer

    def start(self, any_question: bool = False) -> None:
        if any_question:
            self.stage = LogStage.LOOKING_FOR_ANY
        self._run(self.inquiry.selection)

    def _run(self, selection: Selection) -> None:
        """Take the next step with these settings, always anew: the file may have changed."""
        (settings,) = selection.request.cells
        if any(STANDARD_INPUT in file.names for file in self.subject.reads(settings)):
            raise InputError("The app cannot read standard input. Name a file.", "file")
        if self.look is None or how_read(settings) != self.look.how_read:
            self._start_looking(selection)
        elif self.stage is LogStage.NAMING and self._unnamed_columns(selection):
            self.inquiry.hold(selection)
        else:
            work = self.subject.work(selection.request, None)
            self.stage, self._stamp = LogStage.MEASURING, settings.file.stamp()
            self.inquiry.runner.start(work, self._on_measured)
            self.inquiry.restore(Snapshot(selection, blank(selection.request), work.progress()))

    def _start_looking(self, selection: Selection) -> None:
        file = selection.request.cells[0].file
        self._left_for_detail, self.row_chosen = None, 0
        self.look, self.log_layout, self._offer, self.inquiry.last_good = None, None, None, None
        if file is None:
            self.stage = LogStage.NO_FILE
            self.inquiry.hold(selection)
            return
        self.stage = LogStage.LOOKING_FOR_ANY if self.has_no_question else LogStage.LOOKING
        self._stamp = file.stamp()
        self.inquiry.hold(selection, Progress(0, "reading"))
        self.inquiry.runner.start(first_look.looking(selection.request), self._on_looked)

    def _on_looked(self, update: Update) -> None:
        if update.result.verdict.code != first_look.LOOKED:
            self.close_file()
            self.show_saved(update.result)
            return
        given = self.inquiry.selection.given
        look = Look(update.result.input or {}, how_read(self.view.chosen), given)
        offers = look.offers
        if self.stage is LogStage.LOOKING:
            offers = [offer for offer in offers if offer.instrument == self.name]
            if not offers or self._needs_no_guess(given):
                self.take(look, None)
                return
        offer = first_look.clear_choice(offers)
        if self.stage is LogStage.LOOKING and len(offers) == 1:
            (offer,) = offers
        if offer is None:
            self.look, self.stage = look, LogStage.CHOOSING
            self.inquiry.hold(self.inquiry.selection)
            self.ask()
        elif offer.instrument == self.name:
            self.take(look, offer)
        else:
            self.close_file()
            self.pass_on(look, offer)

    def _needs_no_guess(self, given: Mapping[str, Any]) -> bool:
        """Whether this is the example, or the user has set more than how to open the file."""
        return self._in_scene or bool(given.keys() - _OPENING_SETTINGS)

    def _names_a_column(self, given: Mapping[str, Any]) -> bool:
        specs = self.view.request.declared
        return any(isinstance(specs[name].kind, ColumnName) for name in given)

    def take(self, look: Look, offer: Offer | None) -> None:
        """Measure a file that has been looked at. With no offer, each column is guessed alone."""
        settings_class = self.subject.settings_class
        given = dict(look.given)
        if offer:
            given = first_look.settings_for(offer, given)
        self.look, self._offer, self.log_layout = look, offer, None
        self.stage, self._wanted_page, self.inquiry.last_good = LogStage.MEASURING, "", None
        if look.columns:
            suggestion = suggest_settings(settings_class, look.columns, given, look.usual)
            by_name = {layout.name: layout for layout in settings_class.layouts}
            self.log_layout = by_name[offer.layout] if offer and offer.layout else suggestion.layout
            if not offer and not self._names_a_column(given):
                given = suggestion.settings | given
        self._run(Selection(self.subject, given))

    def take_to_name(self, look: Look) -> None:
        """Take a file whose columns the user wants to name, and ask for those that are missing."""
        self.take(look, None)
        if self.log_layout:
            found = suggest_settings(
                self.subject.settings_class, look.columns, look.given, look.usual
            )
            if found.missing:
                self.pick_layout(self.log_layout)

    def look_to_share(self) -> Look:
        """Give the look for another question, with only the settings that say how to read."""
        assert self.look
        given = dict(self.inquiry.selection.given)
        if self._offer and "where" in self._offer.settings:
            given.pop("where", None)
            given |= {name: value for name, value in self.look.given.items() if name == "where"}
        kept = {name: value for name, value in given.items() if name in settings_of(LogSettings)}
        return replace(self.look, given=kept)

    def pick_layout(self, layout: Layout) -> None:
        assert self.look
        settings_class = self.subject.settings_class
        self.log_layout, self.stage, self.inquiry.last_good = layout, LogStage.NAMING, None
        given, foreign = self.inquiry.selection.given, settings_class.foreign(layout)
        kept = {name: value for name, value in given.items() if name not in foreign}
        guesses = in_layout(settings_class, layout, self.columns, kept, self.look.usual).settings
        # Said aloud, since the columns' names alone may point to another layout.
        own = {name: name for name in layout.needs if Header("", self.columns).has(name)}
        self._run(Selection(self.subject, own | guesses | kept))

    def _unnamed_columns(self, selection: Selection) -> list[str]:
        """The columns that the layout still needs."""
        needs = self.log_layout.needs if self.log_layout else ()
        return [name for name in needs if name not in selection.given]

    def _prompt(self) -> str:
        """What the user must do before there can be an answer."""
        if self.stage is LogStage.NAMING:
            names = " and ".join(self._unnamed_columns(self.inquiry.selection))
            return f"Press s, and choose the column for {names}."
        if self.stage is LogStage.CHOOSING and self.look and not self.look.offers:
            return self.look.why_none_fits
        if self.stage is LogStage.CHOOSING:
            return "The columns do not say which question is yours. Press i to choose one."
        return ""

    def _on_measured(self, update: Update) -> None:
        used = (update.result.input or {}).get("rows_used", 0)
        label = "following" if self.following else f"{used:,} rows"
        self.inquiry.take_update(update._replace(progress=Progress(1, label)))

    def look_again(self) -> None:
        """Read a followed file, if it has changed."""
        if not self.file or self.inquiry.busy or self.file.stamp() == self._stamp:
            return
        self._stamp = self.file.stamp()
        if self.look is None:
            self.start()
        elif (
            self.stage is LogStage.MEASURING
        ):  # the last picture stays up meanwhile, so that it does not blink
            self.inquiry.runner.start(
                self.subject.work(self.view.request, None), self._on_measured_again
            )

    def _on_measured_again(self, update: Update) -> None:
        self.inquiry.failure = None
        self._on_measured(update)

    def follow_or_stop(self) -> None:
        self.following, self._stamp = not self.following, None
        if self.following:
            self.changed()
        elif self.stage is not LogStage.CHOOSING:
            self.start()

    def open_file(self, file: Input, any_question: bool = False) -> None:
        self.look, self.inquiry.draft = None, {}
        self.stage = LogStage.LOOKING_FOR_ANY if any_question else LogStage.LOOKING
        emptied = dict.fromkeys(self.inquiry.selection.given, "")
        self.inquiry.edit(emptied, lambda _: self._run(Selection(self.subject, {"file": file})))

    def close_file(self) -> None:
        self._start_looking(Selection(self.subject, {}))

    def _keep_own(self) -> None:
        super()._keep_own()
        self._own_reading = self.stage, self.look, self._offer, self.log_layout

    @property
    def is_lent(self) -> bool:
        """Whether the tour has this tab. Its example is not the user's log, however it is set."""
        has_example = self.file == Input((str(self._example),))
        return super().is_lent or (self._scene is not None and has_example)

    def _begin(self, selection: Selection) -> None:
        """Read the user's log as it was read before the tour."""
        self.stage, self.look, self._offer, self.log_layout = self._own_reading
        self.inquiry.last_good = None
        if self.stage is LogStage.CHOOSING:
            self.inquiry.hold(selection)
        else:
            self._run(selection)

    def _run_scene(self, scene: Scene) -> None:
        self.close_file()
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

    def open_detail(self) -> None:
        """Read the log again for what lies behind the chosen row, and show that."""
        sheet = self.sheet()
        if detail := sheet.detail:
            self._left_for_detail = self._left_for_detail or (detail.setting, self.page(sheet))
            self.edit({detail.setting: detail.text})
            self.show_page(detail.page)

    def can_go_back(self) -> bool:
        return super().can_go_back() or self._left_for_detail is not None

    def go_back(self) -> None:
        if super().can_go_back() or self._left_for_detail is None:
            super().go_back()
            return
        (setting, page), self._left_for_detail = self._left_for_detail, None
        self.edit({setting: ""})
        self.show_page(page)

    def filling(self) -> Filling:
        """Only the fields of the log's layout, and none before there is a file."""
        filling, layout = super().filling(), self.log_layout
        specs = [spec for spec in filling.declared.values() if not spec.positional]
        front: Sequence[str] = ()
        if layout:
            front = (*layout.needs, *layout.often)
            hidden = {*front, layout.switch, *self.subject.settings_class.foreign(layout)}
        elif self.look and self.stage is LogStage.MEASURING:  # a ledger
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
        offers = self.look.offers if self.look and self.source.failure else []
        if (
            offers
            and offers[0].fit > Fit.POSSIBLE
            and all(offer.instrument != self.name for offer in offers)
        ):
            better = offers[0].instrument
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
        if self.look and self.columns:
            panels["columns"] = partial(columns_of, self.look.seen, self._roles())
            if "File" not in sheet.wide:
                page = {"File": "columns"}
        return replace(
            sheet,
            sentence=self._prompt() or sheet.sentence,
            panels=panels,
            wide={**sheet.wide, **page},
            narrow={**sheet.narrow, **page},
        )

    def _checks(self, build: Callable[[], Panel]) -> Notes:
        checks = build()
        assert isinstance(checks, Notes)
        notes = [note._replace(text=self._in_form_words(note.text)) for note in checks.notes]
        return replace(checks, notes=notes)

    def _roles(self) -> dict[str, str]:
        """What each column was read as, or else is to be."""
        used = (self.view.result.input or {}).get("columns")
        if used is None:
            used = {name: [text] for name, text in self.inquiry.selection.texts().items()}
        return {column: role for role, columns in used.items() for column in columns}

    def _start(self) -> Notes:
        notes = [
            Note("*Open a log.* Its columns suggest the question. It is only read.", "o", "blue"),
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
