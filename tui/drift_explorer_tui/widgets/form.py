"""The form, made from a settings model."""

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Button, Static

from drift_explorer.settings.model import Setting
from drift_explorer_tui.state.inquiry import Filling
from drift_explorer_tui.widgets import fields
from drift_explorer_tui.widgets.slider import Slider


class _Fields(VerticalScroll, can_focus=False, inherit_bindings=False):
    pass


class Form(Vertical):
    """The fields behind "more" are built only when it is opened, which keeps the start short."""

    BORDER_TITLE = "Settings"
    BINDINGS = [
        Binding("up", "app.focus_previous", show=False),
        Binding("down", "app.focus_next", show=False),
    ]

    def __init__(self, specs: Sequence[Setting], filling: Filling, *above: Widget) -> None:
        super().__init__()
        self._specs, self._filling, self._above = specs, filling, above
        self._fields = {spec.name: self._field(spec) for spec in specs if spec.prominent}
        self._more = Button("▸ more", compact=True, id="more")
        self._more.active_effect_duration = 0
        self._help = Static(id="field-help", markup=False)
        self._opened = False

    def _field(self, spec: Setting) -> fields.Field:
        return fields.field(spec, self._filling.texts[spec.name])

    def compose(self) -> ComposeResult:
        yield _Fields(*self._above, *self._fields.values(), self._more)
        yield self._help

    def on_mount(self) -> None:
        self.refill(self._filling)

    def show(self, filling: Filling) -> None:
        if filling != self._filling:
            self.refill(filling)

    def refill(self, filling: Filling) -> None:
        self._filling = filling
        for name, each in self._fields.items():
            if each.is_mounted:
                each.show(filling.texts[name], filling.remarks.get(name, ""), filling.columns)
                each.mark(name == filling.wrong)
        # A setting that is out of sight still decides the numbers.
        hidden = [spec for spec in self._specs if not spec.prominent]
        changed = sum(filling.texts[spec.name] != spec.spell((spec.default,)) for spec in hidden)
        wrong = any(spec.name == filling.wrong for spec in hidden)
        label = (
            "▾ less"
            if self._opened
            else "▸ more" + f" ({changed} set)" * bool(changed) + " ✗" * wrong
        )
        if label != str(self._more.label):
            self._more.label = label

    async def on_button_pressed(self, event: Button.Pressed) -> None:
        event.stop()
        self._opened = not self._opened
        if new := {
            spec.name: self._field(spec) for spec in self._specs if spec.name not in self._fields
        }:
            self._fields |= new
            await self.query_one(_Fields).mount_all(new.values())
        for each in self._fields.values():
            each.display = each.spec.prominent or self._opened
        self.refill(self._filling)

    def focus_first(self) -> None:
        """The first slider if there is one, since that is the quickest thing to turn."""
        reachable = [each for each in self.screen.focus_chain if self in each.ancestors]
        sliders = [each for each in reachable if isinstance(each, Slider)]
        self.screen.set_focus(next(iter(sliders + reachable), None))

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        owners = [each for each in event.widget.ancestors if isinstance(each, fields.Field)]
        self._help.update(owners[0].spec.help if owners else "")
        self._mark_entered()

    def on_descendant_blur(self) -> None:
        if not self.has_focus_within:
            self._help.update("")
        self._mark_entered()

    def _mark_entered(self) -> None:
        # With :focus-within, Textual would restyle every field at each move between two.
        self.set_class(self.has_focus_within, "-entered", update=False)
        self.app.stylesheet.apply(self)
