"""One page of panels."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from textual import events
from textual.geometry import Region
from textual.message import Message

from drift_explorer.display.panels import Choice, HeatMap, Panel
from drift_explorer_tui.paint.frame import Frame
from drift_explorer_tui.paint.page import laid_out
from drift_explorer_tui.paint.profile import ProfilePainter
from drift_explorer_tui.paint.spans import Spans, greyed
from drift_explorer_tui.widgets.painted import Painted

WHEEL_LINES = 3
Builders = Sequence[Sequence[Mapping[str, Callable[[], Panel]]]]  # rows, of stacks, of panels


def _names(page: Builders) -> list[str]:
    return [name for row in page for stack in row for name in stack]


class Board(Painted, can_focus=True):
    """Panels are built when they are first painted. To scroll or to glide builds none again."""

    @dataclass
    class Chosen(Message):
        choice: Choice
        opened: bool = False

    class Resized(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self._page: Builders = ()
        self._marked: Collection[str] = ()
        self._glide = 1.0
        self.is_stale = False
        self._layout: tuple[tuple[int, int], list[Frame]] | None = None
        self._frame_lines: dict[str, list[Spans]] = {}
        self._scrolled: dict[str, int] = {}

    def show(self, page: Builders, marked: Collection[str], glide: float, stale: bool) -> None:
        """A `stale` page is from before the settings changed: it is grey."""
        only_greys = stale and not self.is_stale and _names(page) == _names(self._page)
        if not only_greys:  # to grey what is painted keeps a turned dial quick
            self._layout = None
        self._page, self._marked, self._glide, self.is_stale = page, marked, glide, stale
        self.repaint()

    def glide_to(self, glide: float) -> None:
        """Paint again what moves, and nothing else."""
        if glide == self._glide:
            return
        self._glide = glide
        for frame in self._frames():
            if isinstance(frame.painter, ProfilePainter):
                self._frame_lines.pop(frame.name, None)
                self.repaint(Region(frame.x, frame.y, frame.width, frame.height))

    def follow_choice(self) -> None:
        self._scrolled.clear()

    def _frames(self) -> list[Frame]:
        if self._layout is None or self._layout[0] != self.size:
            panels = [
                [{name: build() for name, build in stack.items()} for stack in row]
                for row in self._page
            ]
            self._layout = self.size, laid_out(panels, *self.size, self.app.no_color)
            self._frame_lines.clear()
        return self._layout[1]

    def _offset(self, frame: Frame) -> int:
        return frame.offset(self._scrolled.get(frame.name))

    def paint(self, width: int, height: int) -> list[Spans]:
        lines: list[Spans] = [[] for _ in range(height)]
        for frame in self._frames():  # within a row they come from the left
            if frame.name not in self._frame_lines:
                frame.marked = frame.name in self._marked
                if isinstance(frame.painter, ProfilePainter):
                    frame.painter.glide = self._glide
                self._frame_lines[frame.name] = frame.paint(self._offset(frame))
            for y, line in enumerate(self._frame_lines[frame.name], frame.y):
                lines[y] += greyed(line) if self.is_stale else line
        return lines

    def step(self, right: int, down: int) -> bool:
        """Choose the neighbouring cell, or else scroll. False if neither applies."""
        for frame in self._frames():
            if choice := frame.painter.step(right, down):
                self.post_message(self.Chosen(choice))
                return True
        return bool(down) and self._scroll(self._frames(), down)

    def scroll_pages(self, pages: int) -> None:
        for frame in self._frames():
            self._scroll([frame], pages * max(1, frame.height - 4))

    def _scroll(self, frames: list[Frame], lines: int) -> bool:
        for frame in frames:
            if frame.hidden:
                self._scrolled[frame.name] = frame.offset(self._offset(frame) + lines)
                self._frame_lines.pop(frame.name, None)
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
