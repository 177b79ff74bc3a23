"""`audit`, put together."""

from drift_explorer.questions.audit import views
from drift_explorer.questions.audit.handover import rehearsal_settings
from drift_explorer.questions.audit.settings import AuditSettings
from drift_explorer.questions.instrument import measuring
from drift_explorer.subject import Handover, Instrument

ABOUT = """\
You find things where you look. A **unit** is whatever gets visited, and a log has a row for each \
visit, or for each total of visits. Counts of finds follow the visits, so compare units by their \
**rate**. The **adjusted** rate also allows for when, or for which cases, a unit was visited.

The log passes only if, **lately**, each unit is still **measured** or clearly no better than what \
the visits now find, and none under its **fair share** is clearly better than those over theirs. \
Otherwise it has **locked in**. Concentration alone is not lock-in. \
A unit is **written off** if its whole interval is below the overall rate and it had no visit \
in the last quarter of the periods.

The **plan** spreads a floor of the next visits evenly. For the **goal** *find*, the rest go by \
each unit's chance of being the best; for *learn*, in proportion to the rates. A **yield** is \
finds for each visit, today or under the plan.

Intervals are at 95%: Wilson's, or Poisson where a visit can find several. They take the visits as \
given: a unit that was dropped after bad luck still reads too low, which shrinkage eases.
"""

SUBJECT = Instrument[AuditSettings](
    settings_class=AuditSettings,
    title="Has my allocation locked in?",
    about=ABOUT,
    terms=views.TERMS,
    examples=(
        "example audit --output visits.csv",
        "audit visits.csv",
        "audit visits.csv --goal learn",
        "audit visits.csv --every week --next-visits 70 --export csv",
    ),
    work=measuring("drift_explorer.questions.audit.measure"),
    panels=views.sheet,
    example="drift_explorer.questions.audit.example",
    handover=Handover("inspection", rehearsal_settings),
    compares=lambda cell, metric: metric in ("rate", "share"),
)
