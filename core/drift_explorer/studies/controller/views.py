"""The panels of the boat."""

from collections.abc import Callable
from functools import partial

from drift_explorer.display.panels import (
    Column,
    Entry,
    Line,
    Note,
    Notes,
    Panel,
    Plot,
    Row,
    Sheet,
    Table,
    Tone,
    text,
)
from drift_explorer.display.spelling import entry, number, percent, plural
from drift_explorer.display.view import View, checks_panel, line
from drift_explorer.result import Cell
from drift_explorer.studies.controller import story
from drift_explorer.studies.controller.findings import SCHEDULE_WORDS, Measured, verdict
from drift_explorer.studies.controller.headline import in_words
from drift_explorer.studies.controller.metrics import TERMS
from drift_explorer.studies.controller.settings import ControllerSettings
from drift_explorer.studies.controller.story import recovery_entry
from drift_explorer.studies.controller.world import FAMILIES

ControllerView = View[ControllerSettings]
MODEL_TONES: dict[str, Tone] = {
    "conditional": "blue",
    "raw": "plain",  # orange is online
    "control": "green",
    "corrected": "purple",
}


def sheet(view: ControllerView) -> Sheet:
    measured = Measured(view.chosen, view.cells[view.chosen])
    headline, step = measured.headline, story.step_at(view, measured.online)
    panels: dict[str, Callable[[], Panel]] = {
        "bars": partial(story.bars, headline, step),
        "fog": story.fog,
        "beliefs": partial(story.beliefs, measured, step),
        "causes": partial(story.causes, headline),
        "glossary": partial(story.glossary, measured),
        "article": partial(story.article, measured),
        "headline": partial(_headline, measured, step),
        "stages": partial(_stages, measured),
        "training": partial(_training, measured),
        "steps": partial(story.by_step, headline, step),
        "offline": partial(_offline, measured),
        "diagnostics": partial(_diagnostics, measured, step),
        "terms": story.terms,
        "families": partial(_families, measured),
        "correction": partial(_correction, measured),
        "checks": checks_panel(view.result),
    }
    if not measured.has_large_samples:  # saved from an earlier model, of which these do not speak
        del panels["causes"], panels["article"], panels["glossary"]
    if measured.at("online").n and not measured.at("online").kept_runs:
        del panels["beliefs"]
    return Sheet(
        story.sentence(headline, step, verdict(measured).text),
        panels,
        wide={
            "Story": "bars fog+beliefs / causes / article",
            "Why": "causes / glossary",
            "Samples": "headline / stages",
            "Offline": "offline / training",
            "Online": "diagnostics / families steps / terms",
            "Verdict": "correction / checks",
        },
        narrow={
            "Story": "bars+causes fog+beliefs / article",
            "Why": "glossary / terms",
            "Samples": "headline / stages",
            "Offline": "training / offline",
            "Online": "steps families / diagnostics",
            "Verdict": "correction / checks",
        },
        timeline=story.timeline(measured.online),
        premise=story.PREMISE,
        rates=story.recoveries(headline, step),
        pictures=("bars", "steps"),
        drawn_run=next((kept.run for kept in measured.at("online").kept_runs), 0),
    )


def _headline(measured: Measured, step: int) -> Table:
    longer = measured.settings.horizon > 1

    def row(label: str, offline: Cell, stage: str, policy: str) -> Row:
        entries = [text(label), recovery_entry(offline)]
        if longer:
            entries.append(recovery_entry(measured.at(stage, policy, horizon=1)))
        return Row([*entries, recovery_entry(measured.at(stage, policy), step - 1)])

    def sample(name: str, offline: str, online: str, corrected: str) -> list[Row]:
        # Among several runs, a group is a run.
        groups = [measured.at(stage).estimate("groups").value for stage in (offline, online)]
        if measured.settings.runs == 1 and None not in groups:
            name += f": {' and '.join(number(count, 'count') for count in groups)} episodes"
        return [
            Row((), heading=name),
            row("controller", measured.at(offline), online, ""),
            row("corrected", Cell({}, 0), corrected, "corrected"),
            row("simple rule", measured.at(offline, "rule"), online, "rule"),
        ]

    rows = sample("the article's sizes", "test", "online", "final")
    if measured.has_large_samples:
        rows = sample("large samples", "fresh", "fresh-online", "fresh-online") + rows
    if measured.settings.gate:
        rows.append(row("gate", Cell({}, 0), "final", "gate"))
    columns = [Column("", words=True), Column("offline")]
    if longer:
        columns.append(Column("online, 1 step", 2))
    return Table(
        f"The oracle's gain recovered · {SCHEDULE_WORDS[measured.settings.schedule]}",
        [*columns, Column(f"online, {plural(step, 'step')}")],
        rows,
        "few episodes tell little: see the intervals",
    )


def _stages(measured: Measured) -> Notes:
    settings, recovery = measured.settings, measured.recovery
    episodes = sum(size.groups for size in settings.sizes.values())
    added = number(measured.at("visited").estimate("states").value, "count")
    before, after = recovery("visited").value, recovery("visited", "corrected").value
    change = f"it goes from {percent(before)} to {percent(after)} on them"
    if after is None:
        change = "it is still undetermined"
    ending = "go on. On fresh seeds it never loses to both simple policies."
    if lost := measured.lost():
        ending = f"stop. It loses to both simple policies with {lost[0]}."
    offline, online = measured.headline.offline_recovery, measured.headline.online_recovery
    if online.value is None:
        ending = "undetermined. There is next to nothing to gain."
    stages = {
        "Corpus": (
            measured.cells,
            f"an oracle scored six ways to update a belief, in {settings.remark('corpus')} from "
            f"{episodes} episodes.",
        ),
        "Training": (
            measured.offline.n,
            f"a network learned to pick one; on validation: {in_words(recovery('validation'))}.",
        ),
        "Offline": (
            measured.offline.n,
            f"on new states that {settings.behaviour} led to: {in_words(offline)}.",
        ),
        "Online": (
            measured.online.n,
            f"on states that its own choices led to: {in_words(online)}.",
        ),
        "Correction": (
            measured.at("visited").n,
            f"retrained with {added} of its own states, {change}.",
        ),
        "Verdict": (measured.finished, ending),
    }
    running = next((name for name, (done, _) in stages.items() if not done), None)
    notes = []
    for name, (done, words) in stages.items():
        if done:  # with no tick, since what a stage found may be bad
            notes.append(Note(f"{name}: {words}", "•"))
        elif name == running:
            notes.append(Note(f"{name}…", "▶", "blue"))
        else:
            notes.append(Note(name, "·", "faint"))
    return Notes("The experiment", notes)


def _recovery_range(lines: list[Line]) -> tuple[float, float]:
    """Give an axis that ends at −100% or above, so that one wild point flattens nothing."""
    lowest = min((y for drawn in lines for y in drawn.y if y is not None), default=0)
    return max(-1.0, min(0.0, lowest)), 1.0


def _training(measured: Measured) -> Plot:
    lines = [
        line(measured.at("validation", model), "recovery", model, tone)
        for model, tone in MODEL_TONES.items()
    ]
    shown = [drawn for drawn in lines if drawn.x]
    return Plot(
        "Training: validation recovery", "batch", shown, None, "percent", _recovery_range(shown)
    )


def _offline(measured: Measured) -> Table:
    stages = (
        "validation",
        "test",
        "fresh",
        "shift-periodic",
        "shift-probe",
        "shift-dynamics",
        "equal-moments",
    )
    spare = {"conditional": 0, "raw": 0, "control": 1, "rule": 3}
    rows = [
        Row([text(stage), *(recovery_entry(measured.at(stage, policy)) for policy in spare)])
        for stage in stages
        if stage != "fresh" or measured.has_large_samples
    ]
    if differ := measured.at("equal-moments").metrics.get("pairs_differ"):
        rows.append(
            Row((), heading=f"{number(differ.value, 'count')} of 12 pairs need different actions")
        )
    if rotation := measured.rotation():
        mean, spread = (percent(found.value) for found in rotation.values())
        rows.append(Row((), heading=f"rotation: {mean}, with a spread of {spread} over seeds"))
    note = f"the first page's controller is {measured.settings.target}"
    if measured.at("test").n:
        note += f" · validation selects {measured.selected}"
    columns = [Column("states", words=True), *(Column(name, rank) for name, rank in spare.items())]
    return Table("Offline recovery", columns, rows, note)


def _diagnostics(measured: Measured, step: int) -> Table:
    spare = {"agreement": 0, "regret": 0, "loop_cut_regret": 0, "mode_drop": 1}
    spare |= {"basin_error": 1, "worst_5": 1}
    cell = measured.at("online")
    terms = {term.name: term for term in TERMS}
    rows = []
    for at in range(1, measured.settings.horizon + 1):
        entries = [text(at, "faint")]
        if at <= step and cell.series:
            entries = [text(at)]
            entries += [entry(cell.estimate(name, at - 1), terms[name].style) for name in spare]
        rows.append(Row(entries, chosen=at == step))
    columns = [Column("step"), *(Column(terms[name].label, rank) for name, rank in spare.items())]
    return Table("The controller on its own states", columns, rows, "regret − loop cut = feedback")


def _families(measured: Measured) -> Table:
    only_one = measured.settings.horizon == 1
    online, corrected = "online", "final"
    if measured.has_large_samples:
        online = corrected = "fresh-online"
    rows = []
    for family in ("all", *FAMILIES):
        cells = [
            measured.at(online, family=family, horizon=1),
            measured.at(online, family=family),
            measured.at(corrected, "corrected", family=family),
        ]
        if cells[0].n:
            rows.append(Row([text(family), *map(recovery_entry, cells[1:] if only_one else cells)]))
    steps = plural(measured.settings.horizon, "step")
    columns = [Column("family", words=True)]
    if not only_one:
        columns.append(Column("1 step", 2))
    columns += [Column(steps), Column("corrected")]
    return Table("Online recovery by family", columns, rows)


def _correction(measured: Measured) -> Table:
    def row(label: str, stage: str, shown: Callable[[Cell], Entry], **key: str) -> Row:
        cells = (measured.at(stage, policy, **key) for policy in ("", "corrected"))
        return Row([text(label), *map(shown, cells)])

    rows = [
        row("added states", "visited", recovery_entry),
        row("validation", "validation", recovery_entry),
        *(
            row(words, "final", recovery_entry, schedule=name)
            for name, words in SCHEDULE_WORDS.items()
        ),
        row("worst 5% cost", "final", lambda cell: entry(cell.estimate("worst_5"))),
    ]
    columns = [Column("", words=True), Column("before"), Column("after")]
    return Table("One correction (DAgger)", columns, rows, "probes and cost: on fresh seeds")
