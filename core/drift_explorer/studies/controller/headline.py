"""The figures that the study gives in every world, and the words for them."""

from dataclasses import dataclass

from drift_explorer.display.spelling import phrase
from drift_explorer.result import Cell, Estimate
from drift_explorer.stats.evidence import above, below, negated
from drift_explorer.studies.controller.causes import DROPS
from drift_explorer.studies.controller.settings import ControllerSettings

SHARES = ("harmful_share", "below_fixed_share")


@dataclass(frozen=True)
class Headline:
    """A cell that is yet to be measured has no runs."""

    settings: ControllerSettings
    offline: Cell
    online: Cell
    corrected: Cell

    @property
    def offline_recovery(self) -> Estimate:
        return self.offline.estimate("recovery")

    @property
    def online_recovery(self) -> Estimate:
        return self.online.estimate("recovery")

    def change(self, drop: str) -> Estimate:
        """What one cause of the drop does to recovery."""
        return negated(self.online.estimate(drop))

    def summary(self) -> dict[str, Estimate]:
        cells = {
            "offline_recovery": self.offline,
            "online_recovery": self.online,
            "corrected_recovery": self.corrected,
        }
        found = {name: cell.estimate("recovery") for name, cell in cells.items() if cell.n}
        online = self.online.metrics
        return found | {name: online[name] for name in (*DROPS, *SHARES) if name in online}

    @property
    def conjunction(self) -> str:
        """The word between the offline figure and the online one."""
        return "but" if above(self.online.estimate("drop")) else "and"

    def online_words(self, conditions: str) -> str:
        """The online recovery in words: "−9% [−12, −5] over 4 steps online: it does harm"."""
        words = f"{in_words(self.online_recovery)} {conditions}"
        if below(self.online_recovery):
            return f"{words}: it does harm"
        return words if above(self.online_recovery) else f"{words}: no clear gain"

    def harm_tally(self, noun: str) -> str:
        """Of several runs, a sentence on how many did harm, with a space before it."""
        runs = self.online.n
        harmful, lower = (self.online.estimate(name).value for name in SHARES)
        if harmful is None or lower is None:
            return ""
        clear, unclear = round(harmful * runs), round((lower - harmful) * runs)
        words = f" Of {runs:,} {noun}, {clear or 'none'} clearly did harm"
        if not unclear:
            return f"{words}."
        rest = f"and {unclear:,} more" if clear else f"though {unclear:,}"
        return f"{words}, {rest} scored below 0%."


def in_words(found: Estimate, line: float = 0.0) -> str:
    """A recovery in words, with its interval."""
    return "undetermined" if found.value is None else phrase(found, "percent", line=line)
