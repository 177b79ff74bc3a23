"""The controller study, put together."""

from drift_explorer.display.panels import Sheet
from drift_explorer.display.view import View
from drift_explorer.result import Estimate
from drift_explorer.settings.code import code_files
from drift_explorer.studies.controller import (
    claims,
    findings,
    replay,
    rollout_views,
    trial_findings,
    trial_views,
    views,
    work,
)
from drift_explorer.studies.controller.metrics import TERMS
from drift_explorer.studies.controller.settings import QUARTER, ROAD, ControllerSettings
from drift_explorer.subject import Preset, SingleRun, Study

ABOUT = """\
A policy is tested **offline**, one step at a time on logged states, and then **online**, where \
its own choices make its next states. All policies face the same random numbers. The drop between \
the two is taken apart by changing one thing at a time: the start, the number of steps, and \
whether errors carry on. It runs in one of three kinds of **world**.

**The road** is our own illustration, built to show harm. A driver who cannot see the wind learns \
from the drives of an oracle who can. It learns to copy the last steering, and online copies its \
own errors. **Your own world** is a class with the methods `logged`, `step`, `fixed` and `oracle`. \
In both, the intervals are Fieller's, at 95%, over episodes, or over runs where there are several. \
The picture shows the episode in which the policy's cost over the fixed policy's is the median.

**The boat** is the article's, and the rest is about it. Think of tracking a boat in fog. A \
**hidden value** moves, and each noisy observation fits several \
places at once, so an honest **belief** about where it is has several humps, or **modes**. The \
**exact belief** is costly to keep. A tracker keeps a **mixture** of five bell curves instead, and \
at each step picks one of six **actions** to update it: **skip** the observation, squash all into \
one **gaussian**, three **tempered** updates that trust the observation by half, three quarters or \
fully, or a full **branch**. More work keeps the mixture closer to the exact belief, but work has \
a price. A **probe** is a rare observation that tells the modes apart; it comes on a **known** \
schedule or at random (**hazard**). A mode that was dropped before the probe never comes back.

The **oracle** sees the exact belief and always picks the cheapest action. The **fixed action** is \
the best single one. The **controller** is a small network that learns to imitate the oracle from \
a **corpus** of states, without seeing the exact belief. It learns each state's own costs \
(**raw**) or their average over several observations (**conditional**). The **control** \
may also see the exact belief, and the **simple rule** is one line of arithmetic.

**Offline**, the controller is judged on states that another policy led to. **Online**, in a \
**rollout**, its own choices make its next states, and errors feed on themselves. The \
**correction** (DAgger) retrains it once with states that it visited. The **stop rule**, fixed \
beforehand, says stop if it then loses to both the fixed action and the simple rule anywhere. A \
**shift** changes the world after training; **equal moments** are pairs of beliefs with one mean \
and variance but different shapes; a **family** is a kind of episode.

The headline rests on 1,024 new episodes offline and as many online. The article's small samples \
stand beside them. One run speaks of one controller, and only several **runs** of the method.

Intervals are at 95%, over whole episodes, or whole runs where there are several. A \
millionth of each mixture is spread evenly before it is scored, which bounds the cost of a lost \
mode. This is a rebuild of the experiment in the article "Useful Offline, Harmful Online", whose \
code is not available: `drift-explorer reproduce controller` shows which of its claims hold here.
"""

WORDS = {
    "controller": "On the boat, a small network that picks how much work each update gets.",
    "oracle": "Sees the truth, and always picks the action that costs least.",
    "offline": "Judged one step at a time, on logged states that another policy made.",
    "online": "Judged where its own choices make its next states.",
    "corrected": "Trained once more, on states that its own choices led to.",
    "harm": "Worse than one simple, fixed policy.",
    "belief": "How likely each place of the boat is. Each hump is a mode.",
    "rollout": "One short run of the controller, on states of its own making.",
    "probes": "Rare observations that tell the humps of a belief apart.",
    "stop rule": "Stop, if the corrected controller loses to both simple policies anywhere.",
}


def _sheet(view: View[ControllerSettings]) -> Sheet:
    return views.sheet(view) if view.chosen.on_boat else trial_views.sheet(view)


def _rollout_sheet(view: View[ControllerSettings]) -> Sheet:
    return rollout_views.sheet(view) if view.chosen.on_boat else trial_views.episode_sheet(view)


def _swept_figure(
    view: View[ControllerSettings], settings: ControllerSettings, metric: str
) -> Estimate:
    cells = view.cells[settings]
    if settings.on_boat:
        return findings.Measured(settings, cells).summary().get(metric, Estimate())
    return trial_findings.headline(settings, cells).summary().get(metric, Estimate())


SUBJECT = Study[ControllerSettings](
    settings_class=ControllerSettings,
    title="It was good offline. Is it good online?",
    about=ABOUT,
    terms=TERMS,
    words=WORDS,
    examples=(
        "controller --world road",
        "controller --schedule hazard",
        "controller --preset quarter",
        "controller --corpus 0.25,1 --export table",
    ),
    work=work.ControllerWork,
    panels=_sheet,
    reads=code_files,
    sweeps=True,
    swept_figure=_swept_figure,
    restated=lambda view: work.result(view.request, view.cells, view.result.complete),
    compares=findings.is_headline,
    single_run=SingleRun(noun="rollout", sought="failure", work=replay.work, sheet=_rollout_sheet),
    published=claims.PUBLISHED,
    presets={
        "offline-online": Preset("The published experiment", {}),
        "road": Preset("Our own illustration, built to show harm", {"world": ROAD}),
        "quarter": Preset(
            "A quarter of the corpus, 12 runs pooled: chosen because it comes nearest to harm",
            {"corpus": QUARTER, "runs": 12, "interval": "analytic"},
        ),
    },
)
