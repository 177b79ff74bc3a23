"""`versus`, put together."""

from drift_explorer.questions.instrument import measuring
from drift_explorer.questions.versus import views
from drift_explorer.questions.versus.settings import VersusSettings
from drift_explorer.subject import Instrument

ABOUT = """\
Several **plans** (models, prompts, settings) were scored on one test set. Each is set against the \
**baseline**, item by item. The **winner** is the best of the others, and part of its gain is the \
**luck** that made it win. That is taken out before the gain is judged.

A log has one row for each score (plan, item, score), or one column for each plan.

With `--metric`, `--by` or `--suite` the answer is a **report card**: a row for each metric, slice \
or benchmark, and one gate for them all. An alarm allows for the number of rows (Bonferroni).

Intervals are at 95%, and paired as in `split`. With more than one challenger, the winner's is the \
hybrid interval of Andrews, Kitagawa and McCloskey (2024). It allows for the plans in the log, and \
not for any that were tried and left out of it.
"""

SUBJECT = Instrument[VersusSettings](
    settings_class=VersusSettings,
    title="It scored best. Is it the best?",
    about=ABOUT,
    terms=views.TERMS,
    examples=(
        "example versus --output scores.csv",
        "versus scores.csv",
        "versus scores.csv --baseline 'plan 2' --tolerance 5% --check",
    ),
    work=measuring("drift_explorer.questions.versus.measure"),
    panels=views.sheet,
    example="drift_explorer.questions.versus.example",
    offers="drift_explorer.questions.versus.offers",
    compares=lambda cell, metric: metric == "score",
)
