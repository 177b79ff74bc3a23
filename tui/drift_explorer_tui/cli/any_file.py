"""`drift-explorer FILE…`: the command that a file's shape suggests."""

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from drift_explorer import catalog, first_look
from drift_explorer.display.spelling import printable
from drift_explorer.errors import InputError
from drift_explorer.questions.offers import Offer
from drift_explorer.settings.declaring import settings_of
from drift_explorer.settings.inputs import has_log_ending
from drift_explorer.sources.settings import LogSettings
from drift_explorer_tui.cli import options

MOST_LISTED = 9
READING = settings_of(LogSettings)  # the settings that every instrument has


def names_a_file(word: str) -> bool:
    """Whether a word that is no command was meant as a file, and is no slip of the pen."""
    return os.path.lexists(word) or has_log_ending(word) or bool(re.search(r"[/\\*?]", word))


def command(callback: Callable[..., int]) -> click.Command:
    reading = [options.of_setting(spec, takes_word=True) for spec in READING.values()]
    return click.Command(
        None,
        params=[*reading, *options.of_output(), options.of_following()],
        callback=callback,
        help="Answer the question that a file's columns suggest, and name its full command.",
        context_settings={"ignore_unknown_options": True},
    )


def given_and_left_over(parsed: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The settings for reading, and the words from the first flag on that is none of them."""
    words = list(parsed["file"])
    end = next((at for at, word in enumerate(words) if re.match("-.", word)), len(words))
    return options.given(READING.values(), {**parsed, "file": tuple(words[:end])}), words[end:]


def offers_for(given: Mapping[str, Any]) -> tuple[list[Offer], str]:
    """Give the questions that the file suggests, and what it lacks if there are none."""
    request = catalog.subject(next(iter(catalog.INSTRUMENTS))).request(given)
    if request.cells[0].file.is_piped:
        names = ", ".join(catalog.INSTRUMENTS)
        raise InputError(f"A pipe can be read only once. Put one of {names} before its name.")
    seen = first_look.look(request).input
    assert seen
    return list(seen["offers"]), seen["why_none"]


def command_for(offer: Offer, given: Mapping[str, Any], flags: Sequence[str] = ()) -> str:
    request = catalog.subject(offer.instrument).request(first_look.settings_for(offer, given))
    return f"{request.command()} {shlex.join(flags)}".rstrip()


def output_flags(parsed: Mapping[str, Any]) -> list[str]:
    """As they were typed, for a command that is to take this one's place."""
    flags = []
    for name in ("export", "output"):
        if parsed[name]:
            flags += [f"--{name}", str(parsed[name])]
    return flags + [f"--{name}" for name in ("check", "follow") if parsed[name]]


def listing(offers: Sequence[Offer], given: Mapping[str, Any], flags: Sequence[str]) -> str:
    """Each question with its full command. With none, the instruments and where to read on."""
    lines = []
    for offer in offers[:MOST_LISTED]:
        lines += [f"  {offer.question}", f"    {command_for(offer, given, flags)}"]
    if not offers:
        for name in catalog.INSTRUMENTS:
            lines += [f"  {catalog.subject(name).title}", f"    drift-explorer {name} --help"]
    return "\n".join(map(printable, lines))


def why_not_run(offers: Sequence[Offer], left_over: Sequence[str], may_gate: bool) -> str | None:
    """Why the user must name the question, if so."""
    if left_over:
        return f"{printable(left_over[0])} needs the full command, which names the question:"
    if may_gate:
        return (
            "A check must not rest on a guess, so --check and JSON, which can be checked later, "
            "need the full command:"
        )
    if first_look.clear_choice(offers) is None:
        return "The columns do not say which question is yours. Run one of these:"
    return None
