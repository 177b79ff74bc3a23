"""The rankings that a log's shape suggests."""

from collections import defaultdict
from collections.abc import Iterator

from drift_explorer.questions import names
from drift_explorer.questions.offers import Fit, Offer, list_names, measures, score_choices
from drift_explorer.questions.versus.settings import COLUMN_PER_PLAN
from drift_explorer.sources import shape as shapes
from drift_explorer.sources.shape import SeenColumn, Shape, distinct_rows, tell_rows_apart
from drift_explorer.sources.words import quoted

MOST_LABELS = 3  # that are each tried as the plan
FEW_PLANS = 12  # a second label with more values is rather the item
MOST_RATIO = 5  # between the sizes of two plans' scores
_SUMMARY_WORDS = {"mean", "average", "avg", "total", "sum", "diff", "difference", "delta"}
_METRIC_WORDS = names.COSTS | names.REWARDS | names.AMOUNTS | {"score", "length"}


def offers(shape: Shape) -> Iterator[Offer]:
    usual = shape.habits.usual
    if "plan" in usual or "plans" in usual:
        yield from _of_a_tool(shape)
        return
    # A label of its own for each row is an item, unless its name says otherwise.
    plans = [plan for plan in shape.plans if not _is_the_item(shape, plan)]
    if len(plans) > 1 and not any(_item_for(shape, plan, plans) for plan in plans):
        yield from _by_rows(shape, plans, Fit.LIKELY)
    for plan in plans:
        yield from _by_rows(shape, [plan], Fit.LIKELY if len(plans) == 1 else Fit.POSSIBLE)
    columns = list(_by_columns(shape, has_plans=bool(plans)))
    yield from columns
    if not plans:
        not_plans = shapes.ITEM_WORDS | shapes.RUN_WORDS
        labels = [label for label in shape.labels if not label.says(not_plans)]
        labels.sort(key=lambda label: len(label.counts))
        others = [label for label in labels[1:MOST_LABELS] if len(label.counts) <= FEW_PLANS]
        for label in [*labels[:1], *others]:
            is_likely = label is labels[0] and (not columns or not tell_rows_apart(label))
            yield from _by_rows(shape, [label], Fit.LIKELY if is_likely else Fit.POSSIBLE)


def _of_a_tool(shape: Shape) -> Iterator[Offer]:
    usual = shape.habits.usual
    if "folds" in usual:
        yield Offer("Which 'params' score highest, paired by fold?", {}, Fit.NAMED)
        return
    (plan, *_) = usual.get("plans") or usual["plan"]
    column = shape.column(plan)
    fit = Fit.NAMED if column is None or shape.varies(column) else Fit.POSSIBLE
    paired = ", paired by item" if "item" in usual else ""
    for score in score_choices(shape, measures(shape)):
        yield score.offer(
            f"Which {quoted(plan)} has the {score.best} {score.name}{paired}?", {}, fit
        )


def _is_the_item(shape: Shape, plan: SeenColumn) -> bool:
    """Whether a column named like a plan holds items, as `prompt` in `prompt,gpt-4o,claude`."""
    if "prompt" not in plan.words:
        return False
    if tell_rows_apart(plan):
        return len(_like_measures(shape)) > 1
    others = [label for label in shape.labels if label is not plan]
    has_items = any(label.says(shapes.ITEM_WORDS) for label in others)
    return not has_items and any(
        other in shape.plans and len(other.counts) < len(plan.counts) for other in others
    )


def _item_for(shape: Shape, plan: SeenColumn, taken: list[SeenColumn]) -> SeenColumn | None:
    """The column whose values come once for each plan."""
    free = [label for label in shape.labels if label not in taken]
    free.sort(key=lambda label: not label.says(shapes.ITEM_WORDS))
    for column in [*free, *filter(None, [shape.time])]:
        is_shared = distinct_rows(plan, column) > len(column.counts) or not shape.is_whole
        if column is shape.time and shape.is_whole:  # a day that few plans share pairs nothing
            is_shared = distinct_rows(plan, column) > len(column.counts) * len(plan.counts) / 2
        if is_shared and tell_rows_apart(plan, column) and not column.says(shapes.RUN_WORDS):
            return column
    return None


def _by_rows(shape: Shape, plans: list[SeenColumn], fit: Fit) -> Iterator[Offer]:
    """Give the rankings in which a column, or several together, name the plan."""
    settings, paired = {"plan": ",".join(plan.name for plan in plans)}, ""
    item = _item_for(shape, plans[0], plans) if len(plans) == 1 else None
    # With repeats, an item comes several times for each plan.
    repeated = (
        label
        for label in shape.labels
        if label not in plans
        and label.says(shapes.ITEM_WORDS)
        and distinct_rows(*plans, label) > len(label.counts)
    )
    if item := item or next(repeated, None):
        settings["item"], paired = item.name, f", paired by {quoted(item.name)}"
    if len(plans) == 1:
        settings |= _baseline(list(plans[0].counts))
    time = shape.time
    if time and distinct_rows(time, *plans) == len(time.counts) and shape.is_whole:
        fit = Fit.POSSIBLE  # each had its own time, and the world may have moved between them
    if not item and not any(plan.says(shapes.PLAN_WORDS) for plan in plans):
        is_named = any(column.says(_METRIC_WORDS) for column in measures(shape))
        fit = fit if is_named else Fit.POSSIBLE
    for score in score_choices(shape, measures(shape)):
        question = f"Which {list_names(plans)} has the {score.best} {score.name}{paired}?"
        offer = score.offer(question, settings, fit)
        yield offer
        if item:
            yield from _by_slices(shape, offer, [*plans, item])


def _by_slices(shape: Shape, ranking: Offer, taken: list[SeenColumn]) -> Iterator[Offer]:
    """Give a report card for a likely ranking, if a label parts its items into a few slices."""
    free = [label for label in shape.labels if label not in taken and label not in shape.plans]
    slices = [label for label in free if 1 < len(label.counts) <= FEW_PLANS]
    slices = [label for label in slices if not label.says(shapes.RUN_WORDS)]
    if slices and ranking.fit > Fit.POSSIBLE:
        question = (
            f"Is the best challenger worse than the baseline in any {quoted(slices[0].name)}?"
        )
        settings = {**ranking.settings, "by": slices[0].name}
        yield Offer(question, settings, Fit.POSSIBLE, ranking.layout)


def _like_measures(shape: Shape) -> list[SeenColumn]:
    """The largest set of columns whose names do not say that they measure different things."""
    by_metric = defaultdict[frozenset[str], list[SeenColumn]](list)
    for column in measures(shape):
        if column.words and column.words <= _SUMMARY_WORDS:
            continue
        by_metric[frozenset(_METRIC_WORDS.intersection(names.words_of(column.name)))].append(column)
    return max(by_metric.values(), key=len, default=[])


def _by_columns(shape: Shape, has_plans: bool) -> Iterator[Offer]:
    """Give the ranking in which each plan has a column."""
    columns = _like_measures(shape)
    if len(columns) < 2 or has_plans or any(column.says({"oracle"}) for column in columns):
        return
    keys = [key for key in [*shape.labels, shape.time] if key and tell_rows_apart(key)]
    keys.sort(key=lambda key: not key.says(shapes.ITEM_WORDS))
    if not (_share_a_scale(columns) or (keys and _are_of_a_size(columns))):
        return
    settings: dict[str, object] = {"score": [column.as_score for column in columns]}
    paired = "row"
    if keys:
        settings["item"], paired = keys[0].name, quoted(keys[0].name)
    best = "highest"
    if names.direction_of(columns[0].name) < 0:
        settings["lower_is_better"], best = True, "lowest"
    settings |= _baseline([column.as_score for column in columns])
    question = f"Which of {list_names(columns)} scores {best}, paired by {paired}?"
    is_likely = _share_a_scale(columns) and not shape.time
    offer = Offer(question, settings, Fit.LIKELY if is_likely else Fit.POSSIBLE, COLUMN_PER_PLAN)
    yield offer
    yield from _by_slices(shape, offer, keys[:1])


def _baseline(plans: list[str]) -> dict[str, str]:
    """The setting for the plan to beat, where its name says that it is not the first."""
    older = names.older_than(plans[0], plans[1:]) if plans else None
    return {"baseline": older} if older else {}


def _are_of_a_size(columns: list[SeenColumn]) -> bool:
    sizes = [max(map(abs, column.known_values), default=1) for column in columns]
    return max(sizes) <= MOST_RATIO * min(sizes)


def _share_a_scale(columns: list[SeenColumn]) -> bool:
    """Whether their values could be scores of one kind: ages and heights are not."""
    if all(column.is_binary for column in columns):
        return True
    if not all(column.known_values for column in columns):
        return False
    lows = [min(column.known_values) for column in columns]
    highs = [max(column.known_values) for column in columns]
    return max(lows) <= min(highs) or (min(lows) >= 0 and max(highs) <= 1)
