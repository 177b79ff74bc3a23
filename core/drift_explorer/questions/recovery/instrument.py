"""`recovery`, put together."""

from drift_explorer.questions.instrument import measuring
from drift_explorer.questions.recovery import views
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.subject import Instrument

ABOUT = """\
A log has a row for each state, with three costs: of a **baseline**, of your **policy**, and of an \
**oracle** that picks the best in hindsight. **Recovery** is Σ(baseline − policy) / Σ(baseline − \
oracle): a ratio of sums, never clipped. Measure it **offline**, on logged states, and **online**, \
on the states that the policy's own choices lead to.

Rows of one **group**, such as an episode, may depend on each other. The interval is Fieller's on \
the groups' sums, at 95%, or a bootstrap of whole groups. Where the oracle's gain may be nothing, \
no interval can bound the ratio, and it is **undetermined**. The group with the **most sway** is \
the one whose removal moves recovery most. Among several figures, harm is named only by an \
interval that allows for picking the worst.

The **check** passes if every policy clearly helps, or with `--promote-at` if every recovery is \
clearly above that line. A **doubt** keeps it from passing, and names the flag that settles it.
"""

SUBJECT = Instrument[RecoverySettings](
    settings_class=RecoverySettings,
    title="How much of the oracle's gain does my policy recover?",
    about=ABOUT,
    terms=views.TERMS,
    examples=(
        "example recovery --output costs.csv",
        "recovery costs.csv",
        "recovery costs.csv --promote-at 0.8 --export markdown",
    ),
    work=measuring("drift_explorer.questions.recovery.measure"),
    panels=views.sheet,
    example="drift_explorer.questions.recovery.example",
    offers="drift_explorer.questions.recovery.offers",
)
