"""One field of the form for each setting."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Select

from drift_explorer.display.spelling import printable
from drift_explorer.settings.declaring import Setting
from drift_explorer.settings.kinds import Number, OneOf, Switch
from drift_explorer.sources.settings import ColumnName, ColumnNames
from drift_explorer_tui.state.inquiry import Filling
from drift_explorer_tui.state.wording import in_fields
from drift_explorer_tui.widgets.slider import Slider

LONGEST_INLINE = 10
# The options that open a line to type in, and a list to tick. No setting can hold them.
TYPE, SEVERAL = "\0", "\0\0"


class Field(VerticalGroup):
    """It knows a setting's value only as text."""

    @dataclass
    class Edited(Message):
        name: str
        text: str

    @dataclass
    class Browsed(Message):
        """It wants a dialog, to pick a file or several columns."""

        name: str

    def __init__(self, spec: Setting, filling: Filling) -> None:
        super().__init__(id=f"field-{spec.name}")
        self.spec, self.text, self._filling = spec, filling.texts[spec.name], filling
        self._label = Label(spec.label, markup=False, classes="name")
        self._input = Input(printable(self.text), compact=True)
        self._input.cursor_blink = False  # an idle app draws nothing

    @property
    def help(self) -> str:
        return in_fields(self.spec.help, self._filling.declared)

    def on_mount(self) -> None:
        self._show()

    def fill(self, filling: Filling) -> None:
        self._filling = filling
        if self.is_mounted:
            self._show()

    def _show(self) -> None:
        text, wrong = self._filling.texts[self.spec.name], self._filling.wrong == self.spec.name
        if text != self.text:  # else what is being typed is left alone
            self._input.value = printable(text)
        self.text = text
        self.display = self.spec.name not in self._filling.idle
        if wrong != self.has_class("-wrong"):
            self.set_class(wrong, "-wrong")
            self._label.update(f"✗ {self.spec.label}" if wrong else self.spec.label)

    def _edit(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.post_message(self.Edited(self.spec.name, text))

    @on(Input.Submitted)
    @on(Input.Blurred)
    def _apply_typed_text(self, event: Input.Submitted | Input.Blurred) -> None:
        event.stop()
        if self._input.value != printable(self.text):
            self._edit(self._input.value)


class TypedField(Field):
    def __init__(self, spec: Setting, filling: Filling) -> None:
        super().__init__(spec, filling)
        steps = spec.kind.slider if isinstance(spec.kind, Number) else None
        self._slider = Slider(*steps) if steps else None
        self._remark = Label(classes="remark", markup=False)
        self._remark.display = False

    @property
    def has_slider(self) -> bool:
        return self._slider is not None

    def compose(self) -> ComposeResult:
        if isinstance(self.spec.kind, Number) and len(self.spec.label) <= LONGEST_INLINE:
            yield HorizontalGroup(self._label, self._input)
        else:
            yield from (self._label, self._input)
        if self._slider:
            yield from (self._slider, self._remark)

    def _show(self) -> None:
        super()._show()
        if self._slider:
            text, remark = self.text, self._filling.remarks.get(self.spec.name, "")
            self._slider.show(float(text) if text.replace(".", "", 1).isdecimal() else None)
            if remark != self._remark.content:
                self._remark.display = bool(remark)
                self._remark.update(remark, layout=False)

    def on_key(self, event: events.Key) -> None:
        """A number typed on the slider goes into its field, and Enter goes there too."""
        if self._slider and event.key == "enter" and self.screen.focused is self._slider:
            event.stop()
            self.screen.set_focus(self._input)
        elif self._slider and (event.character or " ") in "0123456789.-":
            event.stop()
            if self.screen.focused is not self._input:
                self._input.select_on_focus, self._input.value = False, ""
                self.screen.set_focus(self._input)
            self._input.insert_text_at_cursor(event.character or "")  # keys may be on their way

    def on_input_blurred(self) -> None:
        self._input.select_on_focus = True

    def on_slider_moved(self, event: Slider.Moved) -> None:
        self._input.value = f"{event.value:g}"
        self._edit(self._input.value)


class Picker(Select[str], inherit_bindings=False):
    """← and → turn it without opening it, which leaves ↑ and ↓ to move through the form."""

    BINDINGS = [
        Binding("enter,space", "show_overlay", show=False),
        Binding("left", "turn(-1)", show=False),
        Binding("right", "turn(1)", show=False),
    ]

    def __init__(self, options: Sequence[tuple[str, str]], value: str) -> None:
        self.choices = list(options)
        super().__init__(self._option_labels(), value=value, allow_blank=False, compact=True)

    def on_mount(self, event: events.Mount) -> None:
        if not self._is_whole:
            event.prevent_default()

    @property
    def _is_whole(self) -> bool:
        """Whether it has its parts. They come and go one by one, and Select fails without."""
        return bool(self.query("#label") and self.query("SelectOverlay"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._is_whole

    def _option_labels(self) -> list[tuple[Text, str]]:
        return [
            (Text(printable(label), no_wrap=True, overflow="ellipsis"), value)
            for label, value in self.choices
        ]

    def show(self, options: Sequence[tuple[str, str]], value: str) -> None:
        if (list(options), value) == (self.choices, self.value) or not self._is_whole:
            return
        with self.prevent(Select.Changed):
            if list(options) != self.choices:
                self.choices = list(options)
                self.set_options(self._option_labels())
                self.mutate_reactive(Picker.value)  # type: ignore[misc]  # its label may be new
            self.value = value

    def action_turn(self, steps: int) -> None:
        values = [value for _, value in self.choices if value not in (TYPE, SEVERAL)]
        place = (
            values.index(self.value) if isinstance(self.value, str) and self.value in values else 0
        )
        self.value = values[(place + steps) % len(values)]


class PickedField(Field):
    """Its last option opens a line, for a list or a value of one's own."""

    def __init__(self, spec: Setting, filling: Filling) -> None:
        super().__init__(spec, filling)
        self._picker = Picker(self._options(), self.text)
        self._input.display = False

    def _options(self) -> list[tuple[str, str]]:
        kind = self.spec.kind
        if isinstance(kind, Switch):
            options = [("off", "false"), ("on", "true")]
        elif isinstance(kind, OneOf):
            options = [(name, name) for name in kind.options]
        else:
            options = self._column_options()
        if all(value != self.text for _, value in options):
            options.append((self.text, self.text))
        takes_several = isinstance(kind, ColumnNames) or (
            isinstance(kind, ColumnName) and kind.joins
        )
        if takes_several and self._filling.columns:
            options.append(("several…", SEVERAL))
        if self.spec.sweeps or isinstance(kind, ColumnName):
            options.append(("type…", TYPE))
        return options

    def _column_options(self) -> list[tuple[str, str]]:
        """Left empty, a setting takes the column of its own name."""
        columns = self._filling.columns
        own = any(name.casefold() == self.spec.label for name in columns)
        options = [(f"({self.spec.label})" if own else "–", "")]
        options += [(name, name) for name in columns]
        if (own or self.spec.name == "rescore") and "none" not in columns:
            options.append(("none", "none"))
        return options

    def compose(self) -> ComposeResult:
        yield from (self._label, self._picker, self._input)

    def _show(self) -> None:
        super()._show()
        self._picker.show(self._options(), self.text)

    def on_select_changed(self, event: Select.Changed) -> None:
        event.stop()
        if event.value == TYPE:
            self._input.display = True
            self.call_after_refresh(self._input.focus)
        elif event.value == SEVERAL:
            self._picker.show(self._options(), self.text)
            self.post_message(self.Browsed(self.spec.name))
        elif isinstance(event.value, str) and event.value == self._picker.value:
            self._input.value = printable(event.value)
            self._edit(event.value)

    def on_input_blurred(self) -> None:
        self._input.display = False
        self._picker.show(self._options(), self.text)


class FileField(Field):
    """It shows the file's name, which is the part of a path that says the most."""

    BINDINGS = [Binding("backspace,delete", "clear", show=False)]

    def __init__(self, spec: Setting, filling: Filling) -> None:
        super().__init__(spec, filling)
        self._button = Button(compact=True)
        self._button.active_effect_duration = 0

    @property
    def help(self) -> str:
        return printable(self.text) or super().help

    def compose(self) -> ComposeResult:
        yield from (self._label, self._button)

    def _show(self) -> None:
        super()._show()
        name = printable(PurePath(self.text).name) or "choose…"
        if count := self.text.count("; "):
            name = f"{count + 1:,} files"
        self._button.label = Text(name, no_wrap=True, overflow="ellipsis")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self.post_message(self.Browsed(self.spec.name))

    def action_clear(self) -> None:
        self._edit("")


def keys_of(widget: Widget | None) -> dict[str, str]:
    """Give what the keys do in this part of a field."""
    if isinstance(widget, Slider):
        return {"←→": "turn", "⏎": "type a number"}
    if isinstance(widget, Picker):
        return {"←→": "turn", "⏎": "list"}
    if isinstance(widget, Input):
        return {"⏎": "apply what you type"}
    return {"⏎": "open"}


def is_number_of_a_slider(widget: Widget | None) -> bool:
    owners = widget.ancestors if isinstance(widget, Input) else ()
    return any(isinstance(owner, TypedField) and owner.has_slider for owner in owners)


def field(spec: Setting, filling: Filling) -> Field:
    if isinstance(spec.kind, OneOf | Switch | ColumnName):
        return PickedField(spec, filling)
    if spec.names_file:
        return FileField(spec, filling)
    return TypedField(spec, filling)
