"""Rules turn the record into shares of the day's visits. Arrays are (districts, runs)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from drift_explorer.arrays import Flags, Floats
from drift_explorer.stats.posterior import Belief, chances_of_best


@dataclass
class Record:
    """All that a rule may know. Each district opens with one find in one visit."""

    found: Floats  # by visits
    made: Floats
    reported: Floats | float
    weighted: Floats  # each find counted as 1 / the share it was made under
    day: int
    epsilon: float
    random: np.random.Generator

    @property
    def counts(self) -> Floats:
        return self.found if isinstance(self.reported, float) else self.found + self.reported


Rule = Callable[[Record], Floats]


def greedy(record: Record) -> Floats:
    return all_to_the_highest(record.counts)


def proportional(record: Record) -> Floats:
    return _in_proportion(record.counts)


def per_visit(record: Record) -> Floats:
    return _in_proportion(record.found / record.made)


def greedy_per_visit(record: Record) -> Floats:
    return all_to_the_highest(record.found / record.made)


def explore(record: Record) -> Floats:
    return with_exploration(greedy_per_visit(record), record.epsilon)


def uniform(record: Record) -> Floats:
    return np.full_like(record.found, 1 / len(record.found))


def thompson(record: Record) -> Floats:
    """Each district's chance of being the best, since each visit has its own draw."""
    return chances_of_best(Belief(record.found, record.made - record.found + 1, counts=False))


def ucb(record: Record) -> Floats:
    doubt = np.sqrt(2 * np.log(record.made.sum(axis=0)) / record.made)
    return all_to_the_highest(record.found / record.made + doubt)


def reweighted(record: Record) -> Floats:
    return _in_proportion(record.weighted + record.reported)


def all_to_the_highest(values: Floats) -> Floats:
    """Shares that give all to the highest value. A tie splits evenly."""
    leads = _leads(values)
    shares: Floats = leads.astype(values.dtype)
    has_ties = np.count_nonzero(leads) > leads.shape[1]
    if has_ties:
        shares /= _total(shares)
    return shares


def with_exploration(shares: Floats, epsilon: float) -> Floats:
    mixed = (1 - epsilon) * shares
    mixed += epsilon / len(shares)
    return mixed


def _in_proportion(weights: Floats) -> Floats:
    return weights / _total(weights)


def _leads(values: Floats) -> Flags:
    """Which districts have the highest value. For two, one comparison tells."""
    leads: Flags = values >= (values[::-1] if len(values) == 2 else values.max(axis=0))
    return leads


def _total(values: Floats) -> Floats:
    """The sum over the districts. For two, a plain addition is twice as fast as `sum`."""
    total: Floats = values[0] + values[1] if len(values) == 2 else values.sum(axis=0)
    return total


RULES: dict[str, Rule] = {
    "greedy": greedy,
    "proportional": proportional,
    "per-visit": per_visit,
    "greedy-per-visit": greedy_per_visit,
    "explore": explore,
    "uniform": uniform,
    "thompson": thompson,
    "ucb": ucb,
    "reweighted": reweighted,
}
DESCRIPTIONS = {
    "greedy": "All visits to the district with the most found.",
    "proportional": "Visits in proportion to what was found.",
    "per-visit": "Visits in proportion to what was found per visit.",
    "greedy-per-visit": "All visits to the district with the most found per visit.",
    "explore": "As greedy-per-visit, but a share ε of the visits is spread evenly.",
    "uniform": "The same share for every district.",
    "thompson": "Each visit to the highest of its own draw from the districts' plausible rates.",
    "ucb": "All visits to the highest rate per visit plus a bonus for being little known.",
    "reweighted": "As proportional, but a find counts as 1 / the share it was made under.",
    "model": "As explore, on the predictions of a logistic model that is refitted daily.",
}
PUBLISHED_RULES = tuple(RULES)[:5]
