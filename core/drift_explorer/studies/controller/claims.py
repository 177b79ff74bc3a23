"""The claims of "Useful Offline, Harmful Online", each with its figure and ours."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from drift_explorer.display.view import View
from drift_explorer.published import Figure, Published
from drift_explorer.result import Caution, Estimate
from drift_explorer.studies.controller.findings import Measured
from drift_explorer.terms import Style, Term

DIFFERENCES = (
    "No calibration that we tried gave the article's outright harm (−62%), failed correction under "
    "random probes, or stop, except by the luck of a seed."
)
CALIBRATED = (
    "The controller's world was calibrated on the article's offline and one-step figures, so those "
    "claims are no tests. The four-step ones are."
)


class Claim(NamedTuple):
    """It holds if `ours` is above `line`, or with `below`, under it."""

    words: str
    published: float
    ours: Estimate
    line: float | None = 0.0
    below: bool = False
    style: Style = "percent"

    @property
    def holds(self) -> bool:
        """Whether the claim holds by the estimate, as the article judges its own."""
        if self.ours.value is None or self.line is None:
            return False
        return self.ours.value < self.line if self.below else self.ours.value > self.line

    @property
    def close(self) -> bool:
        """Whether our interval has room for the other answer."""
        low, high, line = self.ours.low, self.ours.high, self.line
        return low is not None and high is not None and line is not None and low < line < high


def claims(measured: Measured) -> Iterator[Claim]:
    recovery, online = measured.recovery, measured.at("online")
    yield Claim("Useful offline: raw target", 0.644, recovery("test", "raw"))
    yield Claim("Useful offline: conditional target", 0.768, recovery("test"))
    rotated = measured.rotation().get("rotation_mean", Estimate())
    yield Claim("Five folds stay under the 80% line", 0.702, rotated, 0.8, below=True)
    for shift, figure in (("periodic", 0.587), ("probe", 0.711), ("dynamics", 0.593)):
        yield Claim(f"Useful under the {shift} shift", figure, recovery(f"shift-{shift}"))
    yield Claim("No use on equal moments", -0.033, recovery("equal-moments"), below=True)
    differ = measured.at("equal-moments").estimate("pairs_differ")
    yield Claim("Equal moments can need different actions", 7, differ, style="count")

    first = recovery("online", horizon=1)
    yield Claim("Useful for 1 step, known", 0.11, first)
    yield Claim("Worse over 4 steps than 1, known", -0.62, recovery("online"), first.value, True)
    yield Claim("Harmful over 4 steps, known", -0.62, recovery("online"), below=True)
    for horizon, figure in ((1, -0.29), (4, -0.26)):
        found = recovery("online", schedule="hazard", horizon=horizon)
        yield Claim(f"Harmful at horizon {horizon}, hazards", figure, found, below=True)
    agreement, regret = (online.estimate(name, 0).value for name in ("agreement", "regret"))
    yield Claim(
        "Agreement falls by step 2", 0.186, online.estimate("agreement", 1), agreement, True
    )
    yield Claim(
        "Regret rises by step 2", 0.6157, online.estimate("regret", 1), regret, style="plain"
    )

    before = recovery("visited").value
    yield Claim("DAgger helps on the added states", 0.302, recovery("visited", "corrected"), before)
    yield Claim("Corrected: useful over 4 steps, known", 0.28, recovery("final", "corrected"))
    final = measured.at("final", "corrected")
    tail, fixed = final.estimate("worst_5"), final.estimate("fixed_worst_5").value
    yield Claim("Corrected: a lighter tail than fixed", 8.6, tail, fixed, True, "plain")
    for horizon, corrected, rule in ((1, -0.97, 0.85), (4, -0.16, 0.54)):
        own, simple = (
            recovery("final", policy, schedule="hazard", horizon=horizon)
            for policy in ("corrected", "rule")
        )
        yield Claim(f"Corrected: harmful at horizon {horizon}, hazards", corrected, own, below=True)
        yield Claim(f"The rule beats it at horizon {horizon}, hazards", rule, simple, own.value)
    stops = Estimate(float(bool(measured.lost())))
    yield Claim("The stop rule says stop (1 is yes)", 1, stops, style="count")


def _figures(view: View[Any], terms: Sequence[Term]) -> list[Figure]:
    return [
        Figure(
            key={"claim": claim.words},
            n=1,
            words=claim.words,
            style=claim.style,
            published=claim.published,
            ours=claim.ours,
            agrees=claim.holds,
            close=claim.close,
        )
        for claim in claims(Measured(view.chosen, view.result.cells))
    ]


PUBLISHED = Published(
    about="**controller** is a rebuild without the article's code, at the default seed and with "
    "five folds. Each claim is judged by the side of its line that our estimate falls on. One that "
    "does not hold is a finding, and never fails the command. Its test split has 14 episodes, so "
    "another seed may differ.",
    settings={"folds": 5},
    figures=_figures,
    agrees="holds",
    differs="does not hold in this rebuild",
    tally="claims hold in this rebuild",
    required=False,
    warnings=(Caution("article_differs", DIFFERENCES), Caution("calibrated", CALIBRATED)),
)
