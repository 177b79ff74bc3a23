"""Each published figure beside ours, with a verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, cast

from drift_explorer import catalog
from drift_explorer.display.panels import Column, Panel, Row, Sheet, Table, text
from drift_explorer.display.spelling import entry, number
from drift_explorer.display.view import View, checks_panel
from drift_explorer.engine.gather import Gather
from drift_explorer.errors import DeclarationError, InputError
from drift_explorer.published import Figure
from drift_explorer.result import Cell, Check, Result, Verdict
from drift_explorer.settings.declaring import Settings, setting
from drift_explorer.settings.kinds import OneOf
from drift_explorer.settings.request import Request
from drift_explorer.subject import Subject
from drift_explorer.terms import Style

# By study, for those that have published figures.
PUBLISHED = {
    study.name: study.published
    for study in map(catalog.study, catalog.STUDIES)
    if study.published is not None
}


@dataclass(frozen=True)
class ReproduceSettings(Settings):
    subject = "reproduce"

    study: str = setting(
        "all", OneOf(("all", *catalog.STUDIES)), "Which study.", sweeps=False, positional=True
    )

    def settle(self) -> Self:
        if self.study != "all" and self.study not in PUBLISHED:
            have = ", ".join(PUBLISHED)
            raise InputError(f"{self.study} has no published figures. These have: {have}.", "study")
        return self

    @property
    def studies(self) -> list[str]:
        return list(PUBLISHED) if self.study == "all" else [self.study]


def _figures(name: str) -> list[Figure]:
    study, published = catalog.study(name), PUBLISHED[name]
    result = catalog.compute_result(name, published.settings)
    figures = published.figures(study.view(result), study.terms)
    if not figures:  # or none of none would pass
        raise DeclarationError(
            f"{name} declares published figures, but `{result.command}` gives none. Give its "
            "Simulation a `published` that has figures for those settings."
        )
    return figures


def result_of(request: Request[ReproduceSettings], *answers: list[Figure]) -> Result:
    """The Result that sets ours beside the published figures. `answers` has each study's."""
    studies = request.cells[0].studies
    cells, checks = [], []
    for study, figures in zip(studies, answers, strict=True):
        checks.append(_check(study, figures))
        cells += [_cell(study, figure) for figure in figures]
    code = "reproduced" if all(check.held for check in checks if check.required) else "differs"
    verdict = Verdict(code, " ".join(check.detail for check in checks))
    warnings = [warning for study in studies for warning in PUBLISHED[study].warnings]
    return request.result(verdict, cells, checks=checks, warnings=warnings)


def _check(study: str, figures: list[Figure]) -> Check:
    agreeing = sum(figure.agrees for figure in figures)
    close = sum(figure.close for figure in figures)
    detail = f"{study}: {agreeing} of {len(figures)} {PUBLISHED[study].tally}."
    if close:
        detail += f" For {close} of the {len(figures)}, our interval allows the other answer."
    return Check(study, PUBLISHED[study].required, agreeing == len(figures), detail)


def _cell(study: str, figure: Figure) -> Cell:
    verdict = PUBLISHED[study].agrees if figure.agrees else PUBLISHED[study].differs
    notes = {"figure": figure.words, "style": figure.style, "verdict": verdict}
    if figure.close:
        notes["doubt"] = "could go either way"
    return Cell(
        {"study": study, **figure.key},
        figure.n,
        {"ours": figure.ours},
        published={"figure": float(figure.published)},
        notes=notes,
    )


def _table(study: str, result: Result) -> Table:
    def row(cell: Cell) -> Row:
        style, verdict = cast(Style, cell.notes["style"]), cell.notes["verdict"]
        agrees = verdict == PUBLISHED[study].agrees
        return Row(
            [
                text(cell.notes["figure"]),
                text(number(cell.published["figure"], style)),
                entry(cell.estimate("ours"), style),
                text(f"✓ {verdict}", "green") if agrees else text(f"✗ {verdict}", "red"),
                text(cell.notes.get("doubt", ""), "faint"),
            ]
        )

    columns = [Column("", words=True), Column("published"), Column("ours")]
    rows = [row(cell) for cell in result.cells if cell.key["study"] == study]
    return Table(
        f"The {study} study",
        [*columns, Column("verdict", words=True), Column("", 1, words=True)],
        rows,
    )


def _sheet(view: View[ReproduceSettings]) -> Sheet:
    # Those of the result: a saved one may lack some of the catalog's.
    studies = dict.fromkeys(cell.key["study"] for cell in view.result.cells)
    panels: dict[str, Callable[[], Panel]] = {
        study: partial(_table, study, view.result) for study in studies
    }
    pages = {study.title(): study for study in studies}
    return Sheet(
        view.result.verdict.text, panels | {"checks": checks_panel(view.result)}, pages, pages
    )


def _work(request: Request[ReproduceSettings], first: Any) -> Gather:
    jobs = [partial(_figures, study) for study in request.cells[0].studies]
    return Gather(request, jobs, partial(result_of, request))


SUBJECT = Subject[ReproduceSettings](
    settings_class=ReproduceSettings,
    title="The published figures beside ours",
    about="\n\n".join(published.about for published in PUBLISHED.values()) + "\n",
    terms=(),
    examples=("reproduce drift", "reproduce controller --export markdown"),
    work=_work,
    panels=_sheet,
    compares=lambda cell, metric: False,
    always_checked=True,
)
