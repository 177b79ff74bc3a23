"""What the names in a log suggest. A name may raise a doubt, but it never decides."""

import re
from collections.abc import Sequence

from drift_explorer.cautions import comparing as cautions
from drift_explorer.display.spelling import few
from drift_explorer.result import Caution

MOST_METRICS = 20
LONGEST = 40  # characters of a name in a sentence
TIMES = {
    *("latency", "duration", "elapsed", "time", "runtime", "walltime", "ttft"),
    *("seconds", "secs", "sec", "millis", "milliseconds", "ms", "us", "ns"),
}
COSTS = {
    *TIMES,
    *("loss", "error", "errors", "err", "mae", "mape", "mse", "rmse", "wer", "cer", "regret"),
    *("perplexity", "ppl", "nll", "logloss", "brier", "bpb", "fid", "cost", "costs", "price"),
    *("usd", "memory", "rss"),
}
REWARDS = {
    *("acc", "accuracy", "auc", "bleu", "f1", "precision", "r2", "recall", "rouge", "correct"),
    *("reward", "rewards", "return", "revenue", "profit", "utility", "success", "throughput"),
    *("neg", "speedup", "per", "qps", "fps", "ops"),
}
AMOUNTS = {"n", "count", "tokens", "steps", "epoch", "size"}
NEWER = {"new", "candidate", "challenger", "pr", "after", "treatment", "proposed", "head", "tuned"}
OLDER = {"old", "baseline", "main", "master", "control", "before", "champion", "incumbent", "prod"}


def words_of(name: str) -> list[str]:
    """The words in a name, in lower case: latencyMs and latency_ms are both latency and ms."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(r"f1|r2|[a-z]+", spaced)


def direction_of(name: str) -> int:
    """−1 if a metric's name suggests that lower is better, 1 if higher, and 0 if it is silent."""
    words = words_of(name)
    if "per" in words:  # cost per query, but queries per second
        above, below = words[: words.index("per")], words[words.index("per") :]
        return -1 if COSTS.intersection(above) else int(bool(TIMES.intersection(below)))
    if "neg" in words:
        return 1
    return bool(REWARDS.intersection(words)) - bool(COSTS.intersection(words))


def is_time(name: str) -> bool:
    return direction_of(name) < 0 and bool(TIMES.intersection(words_of(name)))


def unlike_metrics(items: Sequence[str]) -> list[str]:
    """Those names of items that look like different metrics, if most of them do."""
    if len(items) > MOST_METRICS:
        return []
    known = COSTS | REWARDS | AMOUNTS
    kinds = {name: tuple(word for word in words_of(name) if word in known) for name in items}
    # A sentence with "time" in it is a test's question, and no metric.
    metrics = [name for name, kind in kinds.items() if kind and len(name.split()) <= 2]
    if len(set(kinds.values())) < 2 or 2 * len(metrics) < len(items):
        return []
    return metrics


def older_than(first: str, others: Sequence[str]) -> str | None:
    """Another plan whose name says that it, and not the first, is the one to beat."""
    own = set(words_of(first))
    for other in others:
        theirs = set(words_of(other))
        is_base = other.lower().rpartition("/")[2] == "base"
        is_older = is_base or bool(OLDER & (theirs - own))
        first_is_older = first.lower().rpartition("/")[2] == "base" or bool(OLDER & (own - theirs))
        first_is_newer = bool(NEWER & (own - theirs)) and not NEWER & theirs
        if not first_is_older and (is_older or first_is_newer):
            return other
    return None


def doubts_of_items(items: Sequence[str]) -> list[Caution]:
    """A doubt, if the names of the items look like different metrics."""
    metrics = unlike_metrics(items)
    return [cautions.UNLIKE_METRICS.to_caution(names=few(map(repr, metrics)))] if metrics else []


def short_names_of(plans: Sequence[str]) -> dict[str, str]:
    """Each plan's name. A long one loses the words that all have, and keeps those that differ."""
    pieces = {plan: re.findall(r"[^\W_]+(?:\.\d+)?|[\W_]+", plan) for plan in plans}
    shared = set.intersection(*map(set, pieces.values()))
    short_names = {}
    for plan, own in pieces.items():
        name = plan
        if len(plan) > LONGEST:
            kept = "".join(
                piece if piece[0].isalnum() and piece not in shared else "…" for piece in own
            )
            name = re.sub("…+", "…", kept)
        short_names[plan] = name if len(name) <= LONGEST else f"{name[: LONGEST - 1]}…"
    return short_names
