"""Finding the score in what a command printed or wrote."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from drift_explorer.errors import CommandError, InputError
from drift_explorer.ledger.entries import Score, as_score
from drift_explorer.settings.inputs import Input
from drift_explorer.track.process import KEPT_OUTPUT, Finished
from drift_explorer.track.settings import TrackSettings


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
    with suppress(ValueError, RecursionError, KeyError):
        value: Any = json.loads(text)
        if key and isinstance(value, dict):
            value = value[key]
        if not isinstance(value, bool | str):
            return as_score(value)
    with suppress(ValueError):
        return as_score(float(text))  # such as .5
    return None


def written(folder: Path, finished: Finished, settings: TrackSettings) -> Score:
    """From whatever the command made of {out}: a file, one with an ending, or a folder."""
    paths = sorted(folder.iterdir())
    if not paths:
        raise CommandError("The command wrote nothing to {out}.", finished.ending())
    if paths[0].is_file() and paths[0].stat().st_size < KEPT_OUTPUT and not settings.item:
        score = _of_json(paths[0].read_bytes(), settings.score)
        if score is not None:
            return score
    try:
        return _of_log(replace(settings, file=Input(tuple(map(str, paths)))))
    except InputError as error:
        message = str(error).replace(str(folder / "out"), "{out}")
        raise CommandError(f"What the command wrote has no score. {message}") from None


def _of_log(settings: TrackSettings) -> Score:
    """A ledger has no groups, so with --group each group's mean is an item."""
    from drift_explorer.sources import log

    with log.opened(settings) as opened:
        header = opened.header
        score = header.one("score", settings.score)
        by = header.several("group", settings.group) if settings.group else []
        by = by or header.several("item", settings.item)
        rows = opened.rows([score, *by])
        values = rows.numbers(score)
        rows.require(np.isnan(values), [score])
        if not by:
            return as_score(values[rows.kept] if rows.kept.sum() > 1 else values[rows.kept][0])
        labels = rows.labels(by)
        rows.require(labels.codes < 0, by)
        codes, names = labels.of(rows.kept)
        means = np.bincount(codes, values[rows.kept]) / np.bincount(codes)
        return as_score(dict(zip(names, means.tolist(), strict=True)))
