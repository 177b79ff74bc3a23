"""From files to the questions that they can answer. It is all a guess, and must gate nothing."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from drift_explorer import catalog
from drift_explorer.engine.gather import Gather
from drift_explorer.questions.offers import SCORE_WORDS, Fit, Offer, measures
from drift_explorer.result import Result, Verdict
from drift_explorer.settings.inputs import Input
from drift_explorer.settings.request import Request
from drift_explorer.sources.suggestion import suggest_settings
from drift_explorer.sources.words import quoted

if TYPE_CHECKING:
    from drift_explorer.sources.shape import Shape

LOOKED = "first_look"  # the verdict's code
LEDGER = Offer("How much did each plan in this ledger earn?", {}, Fit.NAMED, instrument="split")
NONE_FITS = (
    "No question fits these columns. A ranking needs the scores of several models, in one file or "
    "in several; a trend needs a time and a score; an audit needs places and finds."
)
ONE_MODEL = (
    "{score} seems to hold the scores of one model, so there is nothing to compare it with yet. "
    "Open this file together with that of another model or an earlier run, scored on the same "
    "items: drift-explorer OLD NEW."
)
_SAVED = re.compile(rb'\s*\{\s*"format":\s*\d+,\s*"version":\s*"[^"]*",\s*"study":')


def looking(request: Request[Any]) -> Gather:
    return Gather(request, [partial(look, request)])


def look(request: Request[Any]) -> Result:
    """A Result whose `input` is a preview of the log, with its `offers`, the best fit first.

    If the file is a saved result, it is that result; of two, it is their comparison.
    """
    from drift_explorer.sources.preview import preview

    (settings,) = request.cells
    if are_saved_results(settings.file):
        return _saved_result(settings.file.names)
    seen, shape = preview(settings)
    found = [LEDGER] if shape is None else list(offers_for(shape))
    found.sort(key=lambda offer: -offer.fit)
    if found and found[0].fit is Fit.NAMED:  # then others' long shots are clutter
        own = found[0].instrument
        found = [offer for offer in found if offer.fit > Fit.POSSIBLE or offer.instrument == own]
    seen |= {"offers": found, "why_none": why_none_fits(shape) if shape and not found else ""}
    return request.result(Verdict(LOOKED, seen["read_as"]), [], input=seen)


def why_none_fits(shape: "Shape") -> str:
    """Say what a log with no offer lacks."""
    scores = [column for column in measures(shape) if column.says(SCORE_WORDS)]
    if scores and not shape.time:
        return ONE_MODEL.format(score=quoted(scores[0].name))
    return NONE_FITS


def clear_choice(offers: Sequence[Offer]) -> Offer | None:
    """The offer that fits well, and better than all others."""
    best = max((offer.fit for offer in offers), default=Fit.POSSIBLE)
    leaders = [offer for offer in offers if offer.fit is best]
    return leaders[0] if len(leaders) == 1 and best > Fit.POSSIBLE else None


def settings_for(offer: Offer, given: Mapping[str, Any]) -> dict[str, Any]:
    """The offer's settings, under the user's. The conditions of both hold."""
    settings = {**offer.settings, **given}
    if "where" in offer.settings and "where" in given:
        (own,) = catalog.subject(offer.instrument).request(given).values["where"]
        settings["where"] = list(dict.fromkeys([*own, *offer.settings["where"]]))
    return settings


def are_saved_results(file: Input) -> bool:
    return len(file.names) <= 2 and all(_is_saved_result(Path(name)) for name in file.names)


def _is_saved_result(path: Path) -> bool:
    try:
        if not path.expanduser().is_file():
            return False
        with path.expanduser().open("rb") as file:
            return bool(_SAVED.match(file.read(200)))
    except (OSError, RuntimeError):  # reading it as a log will say what is wrong
        return False


def _saved_result(names: Sequence[str]) -> Result:
    from drift_explorer.compare.differences import compare_results
    from drift_explorer.export.saved import read

    first, *others = (read(Path(name).expanduser()) for name in names)
    if not others:
        return first
    return compare_results(first, others[0], shlex.join(["drift-explorer", "open", *names]))


def offers_for(shape: "Shape") -> Iterator[Offer]:
    for name in catalog.INSTRUMENTS:
        instrument = catalog.instrument(name)
        if instrument.offers:
            own = list(import_module(instrument.offers).offers(shape))
        else:
            found = suggest_settings(instrument.settings_class, shape.names, {}, shape.habits.usual)
            own = [] if found.missing else [Offer(instrument.title, found.settings, Fit.NAMED)]
        for offer in own:
            # A column of the setting's own name is found anyway.
            said = {key: to for key, to in offer.settings.items() if to not in (key, [key])}
            yield offer._replace(instrument=name, settings=said)
