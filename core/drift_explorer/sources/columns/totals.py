"""Rows of totals among the data. One is dropped only if its label and its numbers both say so."""

import math
import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from drift_explorer.arrays import Flags, Floats, sums_by
from drift_explorer.sources.columns.labels import Labels
from drift_explorer.sources.words import normalized

_SUMS = (
    *("total", "totals", "grand total", "grand totals", "subtotal", "subtotals"),
    *("sub-total", "sub-totals", "sum", "summe", "gesamt", "insgesamt", "all", "overall"),
)
_MEANS = ("average", "avg", "mean", "overall", "mittelwert")
_WORD = "|".join(_SUMS + _MEANS)
_TOTAL = re.compile(rf"({_WORD})\b.*|(?P<of>.*) (sub-?)?total", re.DOTALL)
_ONLY_TOTAL = re.compile(rf"({_WORD})\b:?( ?\(.*\))?")
# How the words start, for a quick first look at very many cells. DuckDB reads this pattern too.
STEMS = "|".join(dict.fromkeys(word[:4] for word in _SUMS + _MEANS))
MOST_SUSPECTS = 500  # each takes a pass over the rows; the rest are kept, with a warning
MOST_DECIMALS = 6
_close = partial(math.isclose, rel_tol=0.005)  # as a total may be rounded for print


def says_only_total(label: str) -> bool:
    return bool(_ONLY_TOTAL.fullmatch(normalized(label)))


def suspects(labels: Labels) -> list[int]:
    """The places of the labels that are like a total's."""
    has_stem = re.compile(STEMS).search
    if not has_stem("\n".join(labels.names).casefold()):  # one search is quicker than a million
        return []
    likely = ((place, name) for place, name in enumerate(labels.names) if has_stem(name.casefold()))
    return [place for place, name in likely if _TOTAL.fullmatch(normalized(name))]


def adds_up(
    labels: Labels,
    place: int,
    data: Flags,
    own: Flags,
    numbers: Sequence[Floats],
    others: Sequence[Labels],
    are_plans: bool,
) -> bool:
    """Whether the rows `own`, which have this label, are the sum or the mean of their `data`.

    Where they stand in each period, they are compared all together. But means must also fit
    within the labels of one of the `others`, as a plan's mean fits that plan.
    """
    label = normalized(labels.names[place])
    found = _TOTAL.fullmatch(label)
    least = 2 * own.sum()  # rows of data
    if found and found["of"]:  # "North total" sums only the rows of North
        parts = [normalized(name) == found["of"] for name in labels.names]
        if any(parts):
            data = data & labels.where(parts)
            least = own.sum()
    given = [values for values in numbers if not np.isnan(values[own]).all()]
    if not own.any() or data.sum() < least or not numbers:
        return False
    if given and not any(np.nansum(values[own]) for values in given):
        return False  # zeros add up by chance
    is_sum = [_close(np.nansum(values[own]), np.nansum(values[data])) for values in given]
    is_mean = [
        _is_mean(values[own], values[data]) and _fits_within(others, values, own, data)
        for values in given
    ]
    # Beside a sum may stand the mean of a rate. But means alone need a label that says so.
    # A plan may well be called mean or all, and score between the others.
    says_mean = label.startswith(_MEANS) or says_only_total(label)
    may_be_mean = any(is_sum) or (says_mean and (not are_plans or "total" in label))
    pairs = zip(is_sum, is_mean, strict=True)
    return all(as_sum or (as_mean and may_be_mean) for as_sum, as_mean in pairs)


def _is_mean(own: Floats, data: Floats) -> bool:
    """Whether `own` is the mean of `data`: within it, and off by no more than rounding."""
    own, data = own[~np.isnan(own)], data[~np.isnan(data)]
    if not data.size or not _close(own.mean(), data.mean()):
        return False
    is_inside = not np.ptp(data) or (data.min() < own.min() and own.max() < data.max())
    return bool(is_inside and abs(own.mean() - data.mean()) <= _last_digit(own) + _last_digit(data))


def _fits_within(others: Sequence[Labels], values: Floats, own: Flags, data: Flags) -> bool:
    """Whether the rows `own` are also the means within the labels of one other column.

    True also where no other column has labels that tell the rows `own` apart.
    """
    own, data = (rows & ~np.isnan(values) for rows in (own, data))
    rounding = _last_digit(values[own]) + _last_digit(values[data])
    fits = []
    for codes, names in others:
        counts = [np.bincount(codes[rows] + 1, minlength=len(names) + 1) for rows in (own, data)]
        shared = (counts[0] > 0) & (counts[1] > 0)
        if shared.sum() > 1:
            sums = [sums_by(codes[rows] + 1, values[rows], len(names) + 1) for rows in (own, data)]
            ours, theirs = (sums[side][shared] / counts[side][shared] for side in (0, 1))
            fits.append(np.abs(ours - theirs).max() <= rounding)
    return not fits or any(fits)


def _last_digit(values: Floats) -> float:
    """The place value of the last decimal that they are written with."""
    decimals = 0
    while decimals < MOST_DECIMALS and not np.allclose(values, values.round(decimals), 1e-12, 0):
        decimals += 1
    return 10.0**-decimals
