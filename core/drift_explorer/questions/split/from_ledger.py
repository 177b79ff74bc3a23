"""A ledger, read into rounds."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.evidence.readings import LoggedRound, Reading, RoundLog
from drift_explorer.ledger import entries
from drift_explorer.ledger.entries import LedgerEntry, Score, identity
from drift_explorer.questions.split.searches import Searches
from drift_explorer.result import Caution
from drift_explorer.sources.words import quoted

MOST_METRICS = 20
METRIC = re.compile(
    r"(?<![a-z])(acc|accuracy|auc|bleu|cost|error|f1|latency|loss|mae|memory|ms|mse|perplexity"
    r"|precision|price|r2|recall|reward|rmse|rouge|seconds|throughput|time|tokens|usd)(?![a-z])"
)


def read(name: str, lines: Iterable[bytes]) -> RoundLog:
    by_round: dict[int, dict[str, LedgerEntry]] = defaultdict(dict)
    searches = Searches()
    cut = []
    for entry in entries.parsed(name, lines):
        if isinstance(entry, int):
            cut.append(entry)
        elif entry.role == "search":
            searches.add(entry, by_round[entry.round].get("score"))
        elif by_round[entry.round].setdefault(entry.role, entry) != entry:
            message = f"{name} has two {entry.role} lines for round {entry.round}. Remove one."
            raise InputError(message, "file")
        elif entry.role == "score":
            searches.close(entry)
    finished = [by_round[number] for number in sorted(by_round) if "score" in by_round[number]]
    used = sum(map(len, finished))
    left_out = {
        "readings of the search": (searches.tried.total(), []),
        "in an unfinished round": (sum(map(len, by_round.values())) - used, []),
        "cut off": (len(cut), cut[:5]),
    }
    account = {
        "file": name,
        "read_as": "ledger",
        "columns": {},
        "rows_used": used,
        "rows_left_out": [
            {"reason": reason, "rows": count, "first": first}
            for reason, (count, first) in left_out.items()
            if count
        ],
    }
    warnings = []
    if cut:
        warnings.append(Caution("cut_line", f"Line {few(cut)} was cut off, and is left out."))
    if finished:
        warnings += of_metrics(finished[-1]["score"].score)
    rounds = [
        today._replace(tried=searches.tried[today.label], repeats_search=repeats)
        for today, repeats in zip(_rounds(finished), searches.repeated(finished), strict=True)
    ]
    return RoundLog(rounds, account, warnings)


def of_metrics(score: Score) -> list[Caution]:
    """A warning, where a score's items look like unlike metrics."""
    names = list(entries.items(score))
    kinds = [METRIC.findall(name.casefold()) for name in names[: MOST_METRICS + 1]]
    metrics = [name for name, kind in zip(names, kinds, strict=False) if kind]
    unlike = len({tuple(kind) for kind in kinds}) > 1
    if len(names) > MOST_METRICS or not unlike or 2 * len(metrics) < len(names):
        return []
    message = (
        f"The score's items look like unlike metrics ({few(map(quoted, metrics))}), and are "
        "averaged. Return one metric, with a value for each test item."
    )
    return [Caution("unlike_metrics", message)]


def reading_of(score: Score, codes: dict[str, int]) -> Reading:
    """`codes` numbers the items, and gains those that are new."""
    scores = entries.items(score)
    items = np.array([codes.setdefault(item, len(codes)) for item in scores])
    return Reading.of_rows(np.sort(items), np.array(list(scores.values()))[items.argsort()])


def _rounds(finished: list[dict[str, LedgerEntry]]) -> list[LoggedRound]:
    codes: dict[str, int] = {}

    def reading(entry: LedgerEntry | None, of: LedgerEntry, by: LedgerEntry) -> Reading | None:
        """The entry's reading, if it is of the right plan and by the right evaluator."""
        if (
            not entry
            or identity(entry.plan) != identity(of.plan)
            or entry.evaluator != by.evaluator
        ):
            return None
        return reading_of(entry.score, codes)

    rounds = []
    for index, by_role in enumerate(finished):
        today = by_role["score"]
        before = finished[max(index - 1, 0)]["score"]
        first = finished[0]["score"]
        score = reading(today, today, today)
        assert score
        # A plan that was kept has learned nothing, however two readings of it may differ.
        # But a name that was recorded from outside, such as "latest", may stand for a new plan.
        kept = identity(today.plan) == identity(before.plan) and (
            today.fresh or "rescore" not in by_role
        )
        rescore = score if kept else reading(by_role.get("rescore"), before, today)
        frozen = reading(by_role.get("frozen"), first, today)
        still_first = identity(first.plan) == identity(before.plan)
        if not frozen and still_first and (today.fresh or index < 2):
            frozen = rescore
        rounds.append(
            LoggedRound(
                today.round,
                score,
                rescore,
                frozen,
                new_ruler=today.evaluator != before.evaluator,
                bridge=reading(by_role.get("bridge"), before, before),
                fresh=today.fresh,
                plan=entries.plan_name(today.name or today.plan),
            )
        )
    return rounds
