"""The form, made from a settings class."""

from collections.abc import Mapping, Sequence

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalGroup, VerticalScroll
from textual.widget import Widget
from textual.widgets import Button, Static

from drift_explorer.settings.declaring import Setting
from drift_explorer_tui.state.inquiry import Filling
from drift_explorer_tui.widgets import fields
from drift_explorer_tui.widgets.slider import Slider


class _Scroll(VerticalScroll, can_focus=False, inherit_bindings=False):
    pass


class _Fields(VerticalGroup):
    """Some of the fields. They are built anew when other ones are wanted."""

    def __init__(self, specs: Mapping[str, Setting], filling: Filling, names: Sequence[str]):
        super().__init__()
        self._specs, self._filling, self._names = specs, filling, names

    def compose(self) -> ComposeResult:
        for name in self._names:
            yield fields.field(self._specs[name], self._filling)

    def show(self, filling: Filling, names: Sequence[str]) -> None:
        self._filling = filling
        if names != self._names:
            self._names = names
            self.refresh(recompose=True)
        for field in self.query_children(fields.Field):
            field.fill(filling)


class Form(Vertical):
    """The fields behind "more" are built only when it is opened, which keeps the start short."""

    BORDER_TITLE = "Settings"
    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
    ]

    def __init__(self, specs: Mapping[str, Setting], filling: Filling, *pickers: Widget) -> None:
        """`pickers` stand below the field of the file."""
        super().__init__()
        self._specs, self._filling, self._pickers = specs, filling, pickers
        self._opened = False
        self._groups = [_Fields(specs, filling, names) for names in self._names_by_group()]
        self._more = Button("▸ more", compact=True, id="more")
        self._more.active_effect_duration = 0
        self._help = Static(id="field-help", markup=False)

    def _names_by_group(self) -> tuple[Sequence[str], ...]:
        """The file, the fields in front, and those behind "more"."""
        file = [name for name, spec in self._specs.items() if spec.positional]
        return file, self._filling.front, self._filling.behind if self._opened else ()

    def compose(self) -> ComposeResult:
        file, front, behind = self._groups
        yield _Scroll(file, *self._pickers, front, self._more, behind)
        yield self._help

    def on_mount(self) -> None:
        self.refill(self._filling)

    def show(self, filling: Filling) -> None:
        if filling != self._filling:
            self.refill(filling)

    def refill(self, filling: Filling) -> None:
        self._filling = filling
        for group, names in zip(self._groups, self._names_by_group(), strict=True):
            group.show(filling, names)
        self._more.display = bool(filling.behind)
        if (label := self._more_label()) != str(self._more.label):
            self._more.label = label

    def _more_label(self) -> str:
        """Give the button's label, with how many settings are set out of sight."""
        if self._opened:
            return "▾ less"
        label, filling = "▸ more", self._filling
        hidden = [self._specs[name] for name in filling.behind]
        if count := sum(filling.texts[spec.name] != spec.spell((spec.default,)) for spec in hidden):
            label += f" ({count} set)"
        if filling.wrong in filling.behind:
            label += " ✗"
        return label

    def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self._opened = not self._opened
        self.refill(self._filling)

    def action_move(self, steps: int) -> None:
        """Go to the next field. One with a slider is entered there, where ← and → turn it."""
        reachable, focused = self._reachable(), self.screen.focused
        if focused not in reachable:
            return
        place = reachable.index(focused)
        ahead = reachable[place + 1 :] if steps > 0 else reachable[:place][::-1]
        stops = [widget for widget in ahead if not fields.is_number_of_a_slider(widget)]
        if stops:  # at either end it stays, so that the next arrow still turns a dial
            self.screen.set_focus(stops[0])

    def _reachable(self) -> list[Widget]:
        return [widget for widget in self.screen.focus_chain if self in widget.ancestors]

    def focus_first(self) -> None:
        """Go to the first field, or to a slider right after it, which is quicker to turn."""
        reachable = self._reachable()
        sliders = [widget for widget in reachable[:3] if isinstance(widget, Slider)]
        self.screen.set_focus(next(iter(sliders + reachable), None))

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        owners = [owner for owner in event.widget.ancestors if isinstance(owner, fields.Field)]
        self._help.update(owners[0].help if owners else "")
        self._mark_entered()

    def on_descendant_blur(self) -> None:
        if not self.has_focus_within:
            self._help.update("")
        self._mark_entered()

    def _mark_entered(self) -> None:
        # With :focus-within, Textual would restyle every field at each move between two.
        self.set_class(self.has_focus_within, "-entered", update=False)
        self.app.stylesheet.apply(self)
