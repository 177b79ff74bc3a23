"""The questions about visits and finds that a log's shape suggests."""

from collections.abc import Iterator
from itertools import permutations

from drift_explorer.questions.offers import SCORE_WORDS, Fit, Offer, measures
from drift_explorer.sources.shape import Role, SeenColumn, Shape, tell_rows_apart
from drift_explorer.sources.words import quoted

MOST_COUNTS = 6  # columns that are tried as visits and as finds
UNIT_WORDS = {
    *("unit", "district", "site", "store", "shop", "region", "area", "arm", "zip", "branch"),
    *("restaurant", "ward", "precinct", "neighborhood", "neighbourhood", "facility", "location"),
    *("supplier", "vendor", "borough", "zone", "ad", "plant", "warehouse"),
    *("depot", "factory", "farm", "kitchen", "outlet", "premises", "establishment", "station"),
}
VISITOR_WORDS = {"inspector", "auditor", "checker", "reviewer", "officer", "assessor", "by"}
VISIT_WORDS = {
    *("visits", "inspections", "impressions", "trials", "audits", "checks", "patrols", "stops"),
    *("inspected", "audited", "checked", "searches", "shown", "views", "pulls"),
    *("sampled", "tested", "screened", "reviewed"),
}
FIND_WORDS = {
    *("found", "finds", "findings", "click", "clicks", "clicked", "violation", "violations"),
    *("hit", "hits", "failed", "defects", "defective", "fraud", "arrests", "conversions"),
    *("rejects", "rejected", "failures", "faults", "positives", "flagged", "issues"),
}


def offers(shape: Shape) -> Iterator[Offer]:
    if shape.habits.usual:
        return
    unit = _unit(shape)
    if unit is None:
        return
    settings = {"unit": unit.name}
    if shape.time:
        settings["period"] = shape.time.name
    start = f"Are the visits stuck on the wrong {quoted(unit.name)}"
    columns = [column for column in shape.having(Role.MEASURE) if column is not unit]
    names_unit = unit.says(UNIT_WORDS) and not shape.plans
    if totals := _visits_and_finds(columns):
        visits, found = totals
        clues = names_unit + visits.says(VISIT_WORDS) + found.says(FIND_WORDS)
        question = f"{start}, going by {quoted(found.name)} per {quoted(visits.name)}?"
        settings |= {"visits": visits.name, "found": found.name}
        if _exceeds(found, visits):
            yield Offer(question, {**settings, "counts": True}, Fit.NAMED)
        elif shape.plans:  # models are compared, not visited
            if clues:
                yield Offer(question, settings, Fit.POSSIBLE)
        elif clues or shape.time:
            yield Offer(question, settings, Fit.NAMED if clues > 1 else Fit.LIKELY)
        return
    finds = [column for column in columns if column.says(FIND_WORDS)]
    others = [column for column in measures(shape) if column.is_binary or column.says({"reward"})]
    # An outcome that is known only in some rows may be known only where someone looked.
    partly_seen = [column for column in others if column.is_binary and "" in column.cells]
    # Words such as pass and fail may be a visit's outcome, whatever the unit is called.
    in_words = [column for column in others if column.outcomes]
    is_a_long_shot = not (finds or names_unit)
    for found in (partly_seen or in_words if is_a_long_shot else finds or others)[:1]:
        if (is_a_long_shot and shape.plans) or (tell_rows_apart(unit) and not found.is_binary):
            return
        find = f"{found.name}={found.outcomes[1]}" if found.outcomes else found.name
        question = f"{start}, and which has the highest rate of {quoted(find)}?"
        is_named = not shape.plans and bool(finds or shape.time)
        fit = Fit.NAMED if is_named else Fit.LIKELY
        yield Offer(question, {**settings, "found": find}, Fit.POSSIBLE if is_a_long_shot else fit)


def _unit(shape: Shape) -> SeenColumn | None:
    """A column named like a unit, or else the label with the fewest values. No visitor is one."""
    named = [column for column in shape.columns if column.says(UNIT_WORDS) and column.is_whole]
    named = [column for column in named if not column.says(VISIT_WORDS | FIND_WORDS)]
    named.sort(key=lambda column: column.name.lower() != "unit")
    by_size = sorted(shape.labels, key=lambda label: (label.says(VISITOR_WORDS), len(label.counts)))
    return next(iter([*named, *by_size, *shape.having(Role.LABEL)]), None)


def _visits_and_finds(columns: list[SeenColumn]) -> tuple[SeenColumn, SeenColumn] | None:
    """Two columns of counts that are named so, or of which one never exceeds the other."""
    counts = [column for column in columns if column.known_values and column.is_whole]
    counts = [column for column in counts if not column.says(SCORE_WORDS - {"reward"})]
    counts.sort(key=lambda column: not column.says(VISIT_WORDS | FIND_WORDS))
    pairs = [
        (visits, found)
        for visits, found in permutations(counts[:MOST_COUNTS], 2)
        if (visits.says(VISIT_WORDS) and found.says(FIND_WORDS))
        or not (visits.is_binary or _exceeds(found, visits))
    ]
    return max(
        pairs, key=lambda pair: pair[0].says(VISIT_WORDS) + pair[1].says(FIND_WORDS), default=None
    )


def _exceeds(found: SeenColumn, visits: SeenColumn) -> bool:
    return any(own > most for own, most in zip(found.values, visits.values, strict=True))
