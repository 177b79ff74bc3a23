"""Finding the score in what a command printed or wrote."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from msgspec import structs

from drift_explorer.display.spelling import few
from drift_explorer.errors import CommandError, InputError
from drift_explorer.ledger.entries import Score, as_score
from drift_explorer.result import Caution
from drift_explorer.settings.inputs import Input
from drift_explorer.track import measurements
from drift_explorer.track.process import KEPT_OUTPUT, Finished
from drift_explorer.track.settings import TrackSettings

if TYPE_CHECKING:
    from drift_explorer.sources.log import Log


class ImpliedSettings(Exception):  # noqa: N818  (it is no error)
    """The tool that wrote {out} settles what the flags left open, so the call must begin again."""

    def __init__(self, **settings: Any) -> None:
        self.settings = settings


def score_from_output(finished: Finished, settings: TrackSettings) -> Score:
    last_line = finished.output.rstrip().rpartition(b"\n")[2].rpartition(b"\r")[2]
    if (score := _of_text(last_line, settings)) is None:
        raise CommandError(
            "The command printed no score. Its last line must be a finite number, or a JSON list "
            "or object of them; or use {out} or --time.",
            finished.ending(),
        )
    return score


def _of_text(text: bytes, settings: TrackSettings) -> Score | None:
    """None if the text is no score."""
    if settings.asks_for_card:
        return _in_place_of_a_score(measurements.of_json(text, settings))
    return _of_json(text, settings.score)


def _in_place_of_a_score(measured: measurements.Measured | None) -> Score:
    """Until they are judged, scores are only kept as JSON, which a card's measurements are too."""
    return cast(Score, measured)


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


def score_from_files(
    folder: Path, finished: Finished, settings: TrackSettings
) -> tuple[Score, list[Caution]]:
    """From whatever the command made of {out}: a file, one with an ending, or a folder."""
    paths = sorted(folder.iterdir())
    if not paths:
        raise CommandError("The command wrote nothing to {out}.", finished.ending())
    names_parts = not {settings.by, settings.suite} <= {None, "none", measurements.KEYS}
    is_table = settings.item or settings.group or settings.where or names_parts
    if paths[0].is_file() and paths[0].stat().st_size < KEPT_OUTPUT and not is_table:
        with suppress(CommandError):  # the key may be a column deeper in it
            if (score := _of_text(paths[0].read_bytes(), settings)) is not None:
                return score, []
    try:
        score, warnings = _of_log(replace(settings, file=Input(tuple(map(str, paths)))))
    except InputError as error:
        message = str(error).replace(str(folder / "out"), "{out}")
        raise CommandError(f"What the command wrote has no score. {message}") from None
    return score, [
        structs.replace(warning, message=warning.message.replace(str(folder / "out"), "{out}"))
        for warning in warnings
    ]


def _begin_again_if_implied(log: "Log", settings: TrackSettings) -> None:
    """A timing tool's file says that lower is better, and may hold a suite."""
    habits, implied = log.table.habits, dict[str, Any]()
    if not habits.timed:
        return
    names = [measure.columns[-1] for measure in settings.measures if not measure.sign]
    if not settings.metric:
        names = [settings.score] if settings.score else log.header.usual("score")
    if names and set(names) <= set(habits.lower_is_better) and not settings.stated_sign:
        implied["lower_is_better"] = True
        if not (settings.metric or settings.score):
            implied["score"] = names[0]
    if (suite := log.header.usual("suite")) and not (settings.suite or settings.item):
        implied["suite"] = ",".join(suite)
    if implied:
        raise ImpliedSettings(**implied)


def _of_log(settings: TrackSettings) -> tuple[Score, list[Caution]]:
    """A ledger has no groups, so with --group each group's mean is an item."""
    from drift_explorer.questions import of_timings
    from drift_explorer.sources import log

    with log.opened(settings) as opened:
        header = opened.header
        _begin_again_if_implied(opened, settings)
        if settings.asks_for_card:
            measured, warnings = measurements.of_log(opened, settings)
            return _in_place_of_a_score(measured), warnings
        score = header.one("score", settings.score)
        by = header.several("group", settings.group) if settings.group else []
        by = by or header.several("item", settings.item)
        rows = opened.rows([score, *by])
        values = rows.numbers(score)
        if opened.table.habits.timed and not by:
            means, doubts = of_timings.means_of_one_run(rows, score)
            return as_score(means), [*rows.warnings, *doubts]
        places = np.zeros(len(values), int)  # a row with no score keeps one, which pairs the rest
        places[rows.kept] = rows.cells.places_among(rows.kept)
        rows.require(np.isnan(values), [score])
        if not by:
            scored, of_row = np.unique(places[rows.kept], return_inverse=True)
            of_places = np.bincount(of_row, values[rows.kept]) / np.bincount(of_row)
            by_place = dict(zip(map(str, scored), of_places.tolist(), strict=True))
            return as_score(by_place if places.any() else by_place["0"]), rows.warnings
        labels = rows.labels(by)
        rows.require(labels.codes < 0, by)
        codes, names = labels.of(rows.kept)
        of_items = np.bincount(codes, values[rows.kept]) / np.bincount(codes)
        return as_score(dict(zip(names, of_items.tolist(), strict=True))), rows.warnings
