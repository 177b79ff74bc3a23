"""A game in progress: the user's next shares, the page in sight, and what the workers have sent."""

from collections.abc import Callable

from drift_explorer.display.panels import Note, Sheet
from drift_explorer.engine.loop import Update
from drift_explorer.game import reveal, views, work
from drift_explorer.game.play import Answer, Game, fresh_seed
from drift_explorer.result import Result
from drift_explorer_tui.state.runner import Failure, Runner, Workers

STEPS = 10  # from all visits to B, to all to A


class Sitting:
    """One game after another. It calls `changed` whenever there is something new to show."""

    def __init__(self, workers: Workers, seed: int | None = None) -> None:
        self.changed: Callable[[], None] = lambda: None
        self._rivals_runner = Runner(workers, self._on_failure)
        self._audit_runner = Runner(workers, self._on_failure)
        self.begin(seed)

    def begin(self, seed: int | None = None) -> None:
        """A new game. The rules play theirs meanwhile, so that the reveal need not wait."""
        self.game = Game(fresh_seed() if seed is None else seed)
        self.rule, self.page = work.RIVALS[0], ""
        self._steps_to_a, self._since = STEPS // 2, 0
        self._rivals: Result | None = None
        self._audit: Result | None = None
        self._failure: Failure | None = None
        self._audit_runner.stop()
        self._rivals_runner.start(work.of_rivals(self.game), self._on_rivals_update)
        self.changed()

    @property
    def busy(self) -> bool:
        return self._rivals_runner.busy or self._audit_runner.busy

    def stop(self) -> None:
        self._rivals_runner.stop()
        self._audit_runner.stop()

    def shift(self, steps_to_a: int) -> None:
        self._steps_to_a = min(STEPS, max(0, self._steps_to_a + steps_to_a))
        self.changed()

    def visit(self, days: int) -> None:
        self._since = len(self.game.days)
        self.game.visit(self._steps_to_a / STEPS, days)
        if not self.game.days_left:
            self._audit_runner.start(work.of_audit(self.game), self._on_audit_update)
        self.changed()

    def name(self, answer: Answer) -> None:
        self.game.name(answer)
        self.changed()

    def choose_rule(self, rule: str) -> None:
        self.rule = rule
        self.changed()

    def next_rule(self, steps: int) -> None:
        self.choose_rule(work.RIVALS[(work.RIVALS.index(self.rule) + steps) % len(work.RIVALS)])

    def show_page(self, name: str) -> None:
        self.page = name
        self.changed()

    def turn_page(self, steps: int) -> None:
        names = list(self.sheet().narrow)
        place = names.index(self.page) if self.page else 0
        self.show_page(names[(place + steps) % len(names)])

    def sheet(self) -> Sheet:
        if self.game.answer is None:
            return views.sheet(self.game, self._steps_to_a / STEPS, self._since)
        return reveal.sheet(self.game, self._rivals, self._audit, self.rule)

    def sentence(self, sheet: Sheet) -> Note:
        if self.game.answer is None:
            return Note(sheet.sentence)
        if self._failure:
            return Note(
                f"{sheet.sentence} The rest cannot be shown. {self._failure}", "!", "orange"
            )
        if self.game.is_fooled:
            return Note(sheet.sentence, "✗", "red")
        return Note(sheet.sentence, "✓", "green")

    def _on_rivals_update(self, update: Update) -> None:
        if update.final:
            self._rivals = update.result
            self.changed()

    def _on_audit_update(self, update: Update) -> None:
        if update.final:
            self._audit = update.result
            self.changed()

    def _on_failure(self, error: Failure) -> None:
        self._failure = error
        self.changed()
