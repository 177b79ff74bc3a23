"""One page of panels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from textual import events
from textual.message import Message

from drift_explorer.display.panels import Choice, HeatMap, Panel
from drift_explorer_tui.paint.page import Frame, laid_out
from drift_explorer_tui.paint.spans import Spans
from drift_explorer_tui.widgets.painted import Painted

WHEEL_LINES = 3
Page = Sequence[Mapping[str, Callable[[], Panel]]]


class Board(Painted, can_focus=True):
    """Panels are built when they are first painted, and scrolling does not build them again."""

    @dataclass
    class Chosen(Message):
        choice: Choice
        opened: bool = False

    class Resized(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self._page: Page = ()
        self._layout: tuple[tuple[int, int], list[list[Frame]]] | None = None
        self._scrolled: dict[str, int] = {}

    def show(self, page: Page) -> None:
        self._page, self._layout = page, None
        self.repaint()

    def follow_choice(self) -> None:
        self._scrolled.clear()

    def _rows(self) -> list[list[Frame]]:
        if self._layout is None or self._layout[0] != self.size:
            panels = [{name: build() for name, build in row.items()} for row in self._page]
            self._layout = self.size, laid_out(panels, *self.size, self.app.no_color)
        return self._layout[1]

    def _frames(self) -> Iterator[Frame]:
        return (frame for row in self._rows() for frame in row)

    def _offset(self, frame: Frame) -> int:
        return frame.offset(self._scrolled.get(frame.name))

    def paint(self, width: int, height: int) -> list[Spans]:
        return [
            [span for part in parts for span in part]
            for row in self._rows()
            for parts in zip(*(frame.paint(self._offset(frame)) for frame in row), strict=True)
        ]

    def step(self, right: int, down: int) -> bool:
        """Choose the neighbouring cell, or else scroll. False if neither applies."""
        for frame in self._frames():
            if choice := frame.painter.step(right, down):
                self.post_message(self.Chosen(choice))
                return True
        return bool(down) and self._scroll(list(self._frames()), down)

    def scroll_pages(self, pages: int) -> None:
        for frame in list(self._frames()):
            self._scroll([frame], pages * max(1, frame.height - 4))

    def _scroll(self, frames: list[Frame], lines: int) -> bool:
        for frame in frames:
            if frame.hidden:
                self._scrolled[frame.name] = frame.offset(self._offset(frame) + lines)
                self.repaint()
        return any(frame.hidden for frame in frames)

    def _under(self, event: events.MouseEvent) -> list[Frame]:
        return [
            frame
            for frame in self._frames()
            if frame.x <= event.x < frame.x + frame.width
            and frame.y < event.y < frame.y + frame.height - 1
        ]

    def _pick(self, frame: Frame, event: events.MouseEvent, opened: bool = False) -> None:
        x, y = event.x - frame.x - 2, event.y - frame.y - 1
        if choice := frame.painter.pick(x, y, frame.height - 2, self._offset(frame)):
            self.post_message(self.Chosen(choice, opened))

    def on_click(self, event: events.Click) -> None:
        for frame in self._under(event):
            self._pick(frame, event, opened=event.chain > 1)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        for frame in self._under(event):
            if isinstance(frame.panel, HeatMap):
                self._pick(frame, event)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll(self._under(event), WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll(self._under(event), -WHEEL_LINES)

    def on_resize(self) -> None:
        self.post_message(self.Resized())
