"""How far a user has come in the tour, and what its cards say."""

from typing import Annotated, Any

import msgspec

from drift_explorer.display.panels import Note, Notes
from drift_explorer.display.view import View
from drift_explorer.tour import SCENES


class Tour(msgspec.Struct):
    """It is remembered, so that a tour that was left can go on."""

    # Of the scene on screen, or of the one to go on with.
    place: Annotated[int, msgspec.Meta(ge=0, lt=len(SCENES))] = 0
    active: bool = False
    outcomes: dict[str, tuple[str, str]] = {}  # by scene: the guess and the answer

    def leave(self) -> None:
        """Stop the tour. It will go on after this scene if that has had its answer."""
        if self.active and SCENES[self.place].preset in self.outcomes:
            self.place = min(self.place + 1, len(SCENES) - 1)
        self.active = False

    def card(self, guess: int, view: View[Any] | None) -> Notes:
        """Give the scene's card. `view` is None while the run has yet to give the answer."""
        scene = SCENES[self.place]
        guessed = scene.options[guess]
        notes = [Note(f"Your guess: {guessed}. Now watch…", "▶", "blue")]
        if view is not None:
            answer = scene.options[scene.answer(view)]
            self.outcomes[scene.preset] = guessed, answer
            words = f"Your guess: {guessed}. The answer: *{answer}*."
            mark = Note(words, "✓", "green") if guessed == answer else Note(words, "✗", "orange")
            notes = [mark._replace(styled=True), Note(scene.explain(view))]
        keys = "the evidence has a heavy frame · t next · b back · space again · esc leave"
        return Notes(f"{self.place + 1} of {len(SCENES)} · {scene.title}", notes, keys)

    def recap(self) -> list[Note]:
        """Give the lessons, and then how the guesses went. A wrong guess is no wrong lesson."""
        notes, missed = [], []
        for number, scene in enumerate(SCENES, 1):
            guessed, answer = self.outcomes.get(scene.preset, (None, None))
            notes.append(Note(scene.lesson, str(number), "faint" if answer is None else "blue"))
            if guessed != answer:
                missed.append(str(number))
        tally = f"You predicted {len(self.outcomes) - len(missed)} of {len(self.outcomes)}."
        if missed:
            tally += f" Worth another look: {', '.join(missed)}."
        return [*notes, Note(""), Note(tally), Note("Next, measure the same in a log of your own.")]
