"""A ledger, read into rounds."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import asdict, replace

from drift_explorer.cautions import card, sources
from drift_explorer.cautions import split as cautions
from drift_explorer.display.spelling import few
from drift_explorer.errors import InputError
from drift_explorer.evidence.readings import Reading
from drift_explorer.ledger import entries
from drift_explorer.ledger.entries import LedgerEntry, Score, identity
from drift_explorer.ledger.scores import ScoreReader
from drift_explorer.questions import names
from drift_explorer.questions.split.rounds import LoggedRound, RoundLog
from drift_explorer.questions.split.searches import Searches
from drift_explorer.questions.stated import LoggedMetric
from drift_explorer.sources.words import quoted

_COPY = re.compile(r".+@[0-9a-f]{16}", re.DOTALL)  # a plan that `track` knows by its content


def rounds_in(name: str, lines: Iterable[bytes], key: str | None = None) -> RoundLog:
    """`key` picks one metric from scores that have several."""
    by_round: dict[int, dict[str, LedgerEntry]] = defaultdict(dict)
    searches = Searches()
    cut, ends_cut = [], False
    for line in entries.parse_lines(name, lines):
        ends_cut = isinstance(line, int)
        if isinstance(line, int):
            cut.append(line)
            continue
        entry = _with_metric(name, line, key) if key else line
        if entry.role == "search":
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
        "columns": {"score": [key]} if key else {},
        "rows_used": used,
        "rows_left_out": [
            {"reason": reason, "rows": count, "first": first}
            for reason, (count, first) in left_out.items()
            if count
        ],
    }
    warnings = []
    if cut:
        warnings.append(sources.CUT_LINE.to_caution(lines=few(cut)))
    if not finished:
        return RoundLog([], account, warnings)
    newest = finished[-1]["score"]
    if ends_cut or max(by_round) > newest.round:
        warnings.append(cautions.NEWEST_MISSING.to_caution())
    warnings += names.doubts_of_items(list(entries.items(newest.score)))
    if newest.suite and len(entries.items(newest.score)) > 1:
        warnings.append(card.LEDGER_OF_A_SUITE.to_caution())
    rounds = [
        today._replace(tried=searches.tried[today.label], repeats_search=repeats)
        for today, repeats in zip(
            _rounds(finished), searches.repeats_by_round(finished), strict=True
        )
    ]
    return RoundLog(
        rounds, account, warnings, _metric([by_role["score"] for by_role in finished], key)
    )


def _with_metric(name: str, entry: LedgerEntry, key: str) -> LedgerEntry:
    if entry.metric == key:
        return entry
    if other := entry.other_metrics.get(key):
        return replace(entry, metric=key, **asdict(other))
    if key not in (keys := entries.items(entry.score)):
        known = [own for own in (entry.metric, *entry.other_metrics, *keys) if own]
        there = f"It has {few(map(quoted, known), 8)}." if known else "It is one number."
        message = f"In {name}, a score of round {entry.round} has no {quoted(key)}. {there}"
        raise InputError(message, "score")
    runs: list[Score] = [entries.items(run).get(key, math.nan) for run in entry.runs]
    return replace(entry, score=keys[key], runs=runs)


def _metric(scores: list[LedgerEntry], key: str | None) -> LoggedMetric:
    """What the newest round that says so calls the score, and which way is better."""
    name = key or next((entry.metric for entry in reversed(scores) if entry.metric), "")
    own = (entry for entry in reversed(scores) if not key or entry.metric == key)
    lower = next(
        (entry.lower_is_better for entry in own if entry.lower_is_better is not None), None
    )
    direction = {True: -1, False: 1, None: 0}[lower]
    return LoggedMetric([name] if name else [], direction)


def _rounds(finished: list[dict[str, LedgerEntry]]) -> list[LoggedRound]:
    reader = ScoreReader()

    def reading(entry: LedgerEntry | None, of: LedgerEntry, by: LedgerEntry) -> Reading | None:
        """The entry's reading, if it is of the right plan and by the right evaluator."""
        if (
            not entry
            or identity(entry.plan) != identity(of.plan)
            or entry.evaluator != by.evaluator
        ):
            return None
        return reader.reading(entry.runs or [entry.score], str(entry.round))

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
                same_name=kept and not _COPY.fullmatch(str(today.plan)),
            )
        )
    return rounds
