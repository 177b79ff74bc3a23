"""`split`, put together."""

from drift_explorer.questions.instrument import measuring
from drift_explorer.questions.split import views
from drift_explorer.questions.split.settings import SplitSettings
from drift_explorer.subject import Instrument

ABOUT = """\
A score can move because the world did. To see what your system earned, the log needs a \
**re-score**: last round's plan, scored again today. The change from its old score is \
what **the world** did; the new plan's lead over it is **learning**. A **plan** is \
whatever you deploy: a model, a prompt, a configuration.

A log has one row for each round (round, score, rescore) or for each score (period, plan, score), \
or it is a matrix with plans down and periods across. A ledger, the file that `track` writes, \
opens as it is.

A **step** is a clear change in the score's level, and a **slope** a steady one. They are \
looked for in any log of eight rounds, even one with scores alone.

A claim holds only if its whole 95% interval bears it out. The noise comes from the **items**, \
paired; from repeats, standard errors or a stated **noise**; or else from the spread of the \
rounds' terms, which a single change does not have. Scores that were **chosen** as winners are \
too high by their luck: then learning has no interval, and counts only as far as it is \
**confirmed**.
"""

SUBJECT = Instrument[SplitSettings](
    settings_class=SplitSettings,
    title="How much of my score change did my system earn?",
    about=ABOUT,
    terms=views.TERMS,
    examples=(
        "example split --output rounds.csv",
        "split rounds.csv",
        "split rounds.csv --last 3 --check",
        "split rounds.csv --last 1 --tolerance 5% --check",
        "split rounds.csv --keep-up --check",
    ),
    work=measuring("drift_explorer.questions.split.measure"),
    panels=views.sheet,
    example="drift_explorer.questions.split.example",
    offers="drift_explorer.questions.split.offers",
    compares=lambda cell, metric: False,  # the totals alone
)
