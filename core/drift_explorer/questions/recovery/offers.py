"""The questions about a policy and an oracle that a log's shape suggests."""

from collections.abc import Iterator
from typing import Any

from drift_explorer.questions import names
from drift_explorer.questions.offers import Fit, Offer, list_names
from drift_explorer.questions.recovery.settings import RecoverySettings
from drift_explorer.sources.shape import Role, SeenColumn, Shape, tell_rows_apart
from drift_explorer.sources.suggestion import in_layout
from drift_explorer.sources.words import quoted

BASELINE_WORDS = {"baseline", "fixed", "default", "sbs"}
POLICY_WORDS = {"policy", "controller", "selector", "learned", "router"}
ORACLE_WORDS = {"oracle", "best", "optimal", "vbs", "hindsight"}


def offers(shape: Shape) -> Iterator[Offer]:
    if not shape.habits.usual:
        yield from _column_per_policy(shape)
        yield from _column_per_action(shape)
        yield from _row_per_action(shape)


def _slices(shape: Shape) -> dict[str, Any]:
    """The settings for groups and slices, where a label is named like one."""
    labels = [label.name for label in shape.labels]
    guesses = in_layout(RecoverySettings, RecoverySettings.layouts[0], labels, {}, {}).settings
    return {name: guesses[name] for name in ("group", "by") if name in guesses}


def _offer(question: str, settings: dict[str, Any], are_rewards: bool, fit: Fit) -> Offer:
    if are_rewards:
        return Offer(f"{question} (higher is better)", settings | {"higher_is_better": True}, fit)
    return Offer(f"{question} (lower is better)", settings, fit)


def _named_as_rewards(columns: list[SeenColumn]) -> bool:
    return any(names.direction_of(column.name) > 0 for column in columns)


def _column_per_policy(shape: Shape) -> Iterator[Offer]:
    columns = [column for column in shape.having(Role.MEASURE) if not column.outcomes]
    baseline = next((column for column in columns if column.says(BASELINE_WORDS)), None)
    rest = [column for column in columns if column is not baseline]
    oracle = next((column for column in rest if column.says(ORACLE_WORDS)), None)
    rest = [column for column in rest if column is not oracle]
    named = [column for column in rest if column.says(POLICY_WORDS)]
    policies = named or rest
    if baseline is None or not policies or not (oracle or named):
        return
    settings = _slices(shape) | {"baseline": baseline.name}
    settings["policy"] = [policy.name for policy in policies]
    best, are_rewards = "the best choice", _named_as_rewards(columns)
    if oracle:
        settings["oracle"], best = oracle.name, quoted(oracle.name)
        pairs = list(zip(oracle.values, baseline.values, strict=True))
        are_rewards = sum(own > base for own, base in pairs) > sum(
            own < base for own, base in pairs
        )
    question = (
        f"How far does {list_names(policies, 'or')} get from {quoted(baseline.name)} to {best}?"
    )
    yield _offer(question, settings, are_rewards, Fit.NAMED if oracle else Fit.LIKELY)


def _column_per_action(shape: Shape) -> Iterator[Offer]:
    """A label whose values are the names of other columns says which of them was chosen."""
    actions = shape.having(Role.MEASURE)
    for label in shape.labels:
        heads_rows = label is shape.columns[0] and tell_rows_apart(label)  # as in a matrix
        if label.counts.keys() <= {action.name for action in actions} and not heads_rows:
            picked = [action for action in actions if not action.says(names.AMOUNTS)]
            settings = _slices(shape) | {"chosen": label.name}
            settings["actions"] = [action.name for action in picked]
            question = (
                f"How well does {quoted(label.name)} pick among {list_names(picked or actions)}?"
            )
            yield from _both_ways(question, settings, picked)
            return


def _row_per_action(shape: Shape) -> Iterator[Offer]:
    found = in_layout(RecoverySettings, RecoverySettings.layouts[2], shape.names, {}, {})
    score = shape.column(found.settings.get("score", "score"))
    if score and not found.missing:
        action = quoted(found.settings.get("action", "action"))
        question = f"How well does 'chosen' pick the {action}, going by {quoted(score.name)}?"
        yield from _both_ways(question, found.settings, [score])


def _both_ways(question: str, settings: dict[str, Any], costs: list[SeenColumn]) -> Iterator[Offer]:
    """Give an offer for each way that may be better, or one if the names say which."""
    directions = {names.direction_of(column.name) for column in costs} - {0}
    for direction in directions or (-1, 1):
        yield _offer(question, settings, direction > 0, Fit.NAMED)
