"""The questions about a score over time that a log's shape suggests."""

from collections import defaultdict
from collections.abc import Iterator

from drift_explorer.questions import names
from drift_explorer.questions.offers import Fit, Offer, measures, score_choices
from drift_explorer.sources import shape as shapes
from drift_explorer.sources.shape import SeenColumn, Shape, distinct_rows, tell_rows_apart
from drift_explorer.sources.words import quoted

MOST_PARTS = 3  # of a log of several series, that each get a question of their own
RESCORE_WORDS = {"rescore", "rescored", "incumbent"}
OLDER_WORDS = {*names.OLDER, "previous", "prev", "last"}


def offers(shape: Shape) -> Iterator[Offer]:
    if _is_a_matrix(shape):
        plans = quoted(shape.names[0])
        question = f"How much did each new {plans} earn, with a column for each period?"
        yield Offer(question, {"matrix": True}, Fit.NAMED)
        return
    usual = shape.habits.usual
    time = shape.column(usual["round"][0]) if "round" in usual else shape.time
    if time is None:
        yield from _by_version(shape)
        return
    plan = next(iter(shape.plans), None)
    if plan and not usual and distinct_rows(time, plan) > len(time.counts):
        yield from _of_several_plans(shape, time, plan)
        return
    rescored = list(_with_rescores(shape, time))
    yield from rescored
    parts = [] if usual else _parts(shape, time)
    for part in parts[:1]:
        yield from _of_each_part(shape, time, part)
    if not parts and not shape.column("rescore"):
        yield from _series(shape, time, Fit.POSSIBLE if rescored else Fit.LIKELY)


def _is_a_matrix(shape: Shape) -> bool:
    """Plans down, and periods across: years or dates, or the plans' own names."""
    if len(shape.columns) < 3:
        return False
    plans, *periods = shape.columns
    heads = SeenColumn("", [period.name for period in periods])
    are_years = all(name.isdecimal() and len(name) == 4 for name in heads.cells)
    are_namesakes = set(heads.cells) <= set(plans.cells)
    return are_years or are_namesakes or heads.role is shapes.Role.TIME


def _by_version(shape: Shape) -> Iterator[Offer]:
    """Give the series of a log with no time, whose rows may be versions in their order."""
    for label in shape.labels:
        if label.says({"version", "release", "commit", "run"}) and tell_rows_apart(label):
            for score in score_choices(shape, measures(shape)):
                question = (
                    f"How has {score.name} changed from one {quoted(label.name)} to the next?"
                )
                yield score.offer(question, {"round": label.name, "order": "file"}, Fit.LIKELY)
            return


def _item(shape: Shape, *keys: SeenColumn) -> dict[str, str]:
    """The setting for a column of items, if the keys have several rows."""
    items = (label for label in shape.labels if label.says(shapes.ITEM_WORDS) and label not in keys)
    item = next(items, None)
    return {"item": item.name} if item and not tell_rows_apart(*keys) else {}


def _parts(shape: Shape, time: SeenColumn) -> list[SeenColumn]:
    """The labels that part a log into several series, such as one for each country."""
    not_parts = shapes.ITEM_WORDS | shapes.RUN_WORDS
    return [
        label
        for label in shape.labels
        if not label.says(not_parts) and distinct_rows(time, label) * 2 > len(time.counts) * 3
    ]


def _series(shape: Shape, time: SeenColumn, fit: Fit) -> Iterator[Offer]:
    settings, over = {"round": time.name, **_item(shape, time)}, quoted(time.name)
    if plan := _lasting_plan(shape, time):
        settings["plan"] = plan.name
        over += f", within and between each {quoted(plan.name)}"
    for score in score_choices(shape, measures(shape)):
        yield score.offer(f"How has {score.name} changed over {over}?", settings, fit)


def _lasting_plan(shape: Shape, time: SeenColumn) -> SeenColumn | None:
    """Give the column of versions that each last several rounds, in which only the world moves."""
    plan = next(iter(shape.plans), None)
    if plan is None or shape.habits.usual:
        return None
    return plan if 2 * len(plan.counts) <= len(time.counts) else None


def _of_each_part(shape: Shape, time: SeenColumn, part: SeenColumn) -> Iterator[Offer]:
    for score in list(score_choices(shape, measures(shape)))[:1]:
        for value in list(part.counts)[:MOST_PARTS]:
            settings = {"round": time.name, "where": [f"{part.name}={value}"]}
            question = f"How has {score.name} of {quoted(value)} changed over {quoted(time.name)}?"
            yield score.offer(question, settings | _item(shape, time, part), Fit.POSSIBLE)


def _with_rescores(shape: Shape, time: SeenColumn) -> Iterator[Offer]:
    """Give the splits for a column that may be a re-score. Only its name can make that sure."""
    columns = [column for column in measures(shape) if column.name != "frozen"]
    named = [column for column in shape.columns if column.says(RESCORE_WORDS)]
    named = [column for column in named if not column.says({"error"})]
    older = [column for column in columns if column.says(OLDER_WORDS)]
    if not named and not older:
        return
    rescore = (named or older)[0]
    scores = [column for column in columns if column is not rescore]
    settings = {"round": time.name, "rescore": rescore.as_score, **_item(shape, time)}
    for score in score_choices(shape, scores):
        question = (
            f"How much of the change in {score.name} was earned, if {quoted(rescore.name)} is the "
            "previous plan, scored again?"
        )
        # Taken for a re-score unasked, last week's own score would make all change learning.
        yield score.offer(question, settings, Fit.NAMED if named else Fit.POSSIBLE)


def _of_several_plans(shape: Shape, time: SeenColumn, plan: SeenColumn) -> Iterator[Offer]:
    """Give a split of plans that follow each other, or series of plans that run side by side."""
    plans_at = defaultdict[str, set[str]](set)
    for period, name in zip(time.cells, plan.cells, strict=True):
        plans_at[period].add(name)
    seen: set[str] = set()
    newcomers = []
    for present in plans_at.values():
        newcomers.append(len(present - seen))
        seen |= present
    is_marked = shape.column("deployed") is not None
    if not (is_marked or plan.counts.keys() <= time.counts.keys() or max(newcomers) == 1):
        yield from _of_each_part(shape, time, plan)
        return
    settings = {"period": time.name, "plan": plan.name, **_item(shape, time, plan)}
    scores = [column for column in measures(shape) if column is not shape.column("deployed")]
    for score in score_choices(shape, scores):
        question = (
            f"How much of the change in {score.name} over {quoted(time.name)} did each new "
            f"{quoted(plan.name)} earn?"
        )
        yield score.offer(question, settings, Fit.NAMED)
