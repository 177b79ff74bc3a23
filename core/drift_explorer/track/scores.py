"""Finding the score in what a command printed or wrote."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from drift_explorer.display.spelling import few
from drift_explorer.errors import CommandError, InputError
from drift_explorer.ledger.entries import Score, as_score
from drift_explorer.result import Caution
from drift_explorer.settings.inputs import Input
from drift_explorer.track.process import KEPT_OUTPUT, Finished
from drift_explorer.track.settings import TrackSettings


class ImpliedSettings(Exception):  # noqa: N818  (it is no error)
    """The tool that wrote {out} settles what the flags left open, so the call must begin again."""

    def __init__(self, **settings: Any) -> None:
        self.settings = settings


def printed(finished: Finished, settings: TrackSettings) -> Score:
    last_line = finished.output.rstrip().rpartition(b"\n")[2].rpartition(b"\r")[2]
    if (score := _of_json(last_line, settings.score)) is None:
        raise CommandError(
            "The command printed no score. Its last line must be a finite number, or a JSON list "
            "or object of them; or use {out} or --time.",
            finished.ending(),
        )
    return score


def _of_json(text: bytes, key: str | None) -> Score | None:
    """None if the text is no score. `key` picks one from an object."""
    value: Any = text  # such as .5, which is no JSON
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
    if key and isinstance(value, dict) and key not in value:
        raise CommandError(f"The score has no {key!r}. It has {few(map(repr, value), 8)}.")
    if key and isinstance(value, int | float):
        raise CommandError(f"The score is one number, with no {key!r} in it. Leave out --score.")
    if key:
        value = value[key] if isinstance(value, dict) else None
    with suppress(ValueError):
        return None if isinstance(value, bool | str) else as_score(value)
    return None


def written(
    folder: Path, finished: Finished, settings: TrackSettings
) -> tuple[Score, list[Caution]]:
    """From whatever the command made of {out}: a file, one with an ending, or a folder."""
    paths = sorted(folder.iterdir())
    if not paths:
        raise CommandError("The command wrote nothing to {out}.", finished.ending())
    is_table = settings.item or settings.group or settings.where
    if paths[0].is_file() and paths[0].stat().st_size < KEPT_OUTPUT and not is_table:
        with suppress(CommandError):  # the key may be a column deeper in it
            if (score := _of_json(paths[0].read_bytes(), settings.score)) is not None:
                return score, []
    try:
        score, warnings = _of_log(replace(settings, file=Input(tuple(map(str, paths)))))
    except InputError as error:
        message = str(error).replace(str(folder / "out"), "{out}")
        raise CommandError(f"What the command wrote has no score. {message}") from None
    return score, [
        structs.replace(each, message=each.message.replace(str(folder / "out"), "{out}"))
        for each in warnings
    ]


def _of_log(settings: TrackSettings) -> tuple[Score, list[Caution]]:
    """A ledger has no groups, so with --group each group's mean is an item."""
    from drift_explorer.questions import of_timings
    from drift_explorer.sources import log

    with log.opened(settings) as opened:
        header = opened.header
        score = header.one("score", settings.score)
        by = header.several("group", settings.group) if settings.group else []
        by = by or header.several("item", settings.item)
        rows = opened.rows([score, *by])
        values = rows.numbers(score)
        if opened.table.habits.timed:
            is_time = header.name_of(score) in opened.table.habits.lower_is_better
            if is_time and not settings.stated_sign:
                raise ImpliedSettings(lower_is_better=True)
            if not by:
                means, doubts = of_timings.means_of_one_run(rows, score)
                return as_score(means), [*rows.warnings, *doubts]
        places = rows.kept.cumsum() - 1  # a row with no score keeps its place, which pairs the rest
        rows.require(np.isnan(values), [score])
        if not by:
            by_place = dict(
                zip(map(str, places[rows.kept]), values[rows.kept].tolist(), strict=True)
            )
            return as_score(by_place if places[-1] else by_place["0"]), rows.warnings
        labels = rows.labels(by)
        rows.require(labels.codes < 0, by)
        codes, names = labels.of(rows.kept)
        of_items = np.bincount(codes, values[rows.kept]) / np.bincount(codes)
        return as_score(dict(zip(names, of_items.tolist(), strict=True))), rows.warnings
