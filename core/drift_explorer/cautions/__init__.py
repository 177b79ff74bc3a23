"""The words of every warning and every doubt about a log. Each file has those of one source."""

from typing import Literal, NamedTuple

from drift_explorer.result import Caution


class Wording(NamedTuple):
    """The words of one warning or doubt. `text` and `remedy` have {names} for the facts.

    With `doubts`, it keeps a check from passing, or from giving any answer, until it is settled.
    """

    code: str
    text: str
    doubts: Literal["", "pass", "answer"] = ""
    remedy: str = ""

    def to_caution(self, **facts: object) -> Caution:
        """The Caution, with the facts filled in."""
        text, remedy = self.text.format(**facts), self.remedy.format(**facts)
        return Caution(self.code, text, self.doubts, remedy)
