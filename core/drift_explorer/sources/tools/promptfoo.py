"""promptfoo's results, as JSON, JSON Lines or CSV: a row for each test, prompt and provider."""

import csv
import itertools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from msgspec import Struct, convert, field

from drift_explorer.cautions import tools as cautions
from drift_explorer.display.spelling import plural
from drift_explorer.errors import InputError
from drift_explorer.result import Caution
from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.records import JsonObject, Records
from drift_explorer.sources.tools.adapting import ToolLog, json_lines
from drift_explorer.sources.tools.setups import SETUP, Setup

ERROR = 2  # a failureReason: the provider gave no answer, so there is nothing to score
MOST_TITLES = 10  # rows above the names in a CSV file
STATUSES = ("PASS", "FAIL", "ERROR")
_PROMPT_COLUMN = re.compile(r"\[([^\]]+)\] (.*)", re.DOTALL)
_GRADED_CELL = re.compile(r"\[(PASS|FAIL|ERROR)\](?: \((-?[\d.]+)[,)])?")  # in earlier versions


class PromptfooPart(Struct):
    """A prompt or a provider."""

    label: str | None = None
    display: str | None = None
    raw: str | None = None
    id: str | None = None


class PromptfooTest(Struct):
    description: Any = None
    vars: JsonObject | None = None
    metadata: JsonObject | None = None
    assertions: Any = field(default=None, name="assert")


class PromptfooResult(Struct, rename="camel"):
    prompt: PromptfooPart = field(default_factory=PromptfooPart)
    provider: PromptfooPart = field(default_factory=PromptfooPart)
    prompt_idx: int | None = None
    test_idx: int | None = None
    test_case: PromptfooTest | None = None
    description: Any = None
    vars: JsonObject | None = None
    score: float | None = None
    success: bool | None = None
    named_scores: JsonObject | None = None
    failure_reason: int | None = None
    grading_result: Any = None
    error: Any = None


class _Answer(NamedTuple):
    """One result, from any of the formats."""

    prompt: str
    provider: str
    column: int  # of the prompt and provider, in the order that was declared
    place: int  # of the test. Each repeat has a place of its own
    name: str  # the test's description
    variables: JsonObject
    assertions: Hashable  # equal in the repeats of a test
    is_error: bool
    cells: JsonObject


def tool_log(file: File) -> ToolLog | None:
    """The file's rows, or None if promptfoo did not write it."""
    if file.kind != "text":
        return None
    answers = list(_answers_in_json(file) if file.is_json else _answers_in_csv(file))
    if not answers:
        return None
    # JSON has them in the order in which they ended.
    answers.sort(key=lambda answer: (answer.column, answer.place))
    providers, items = _provider_names(answers), _item_names(answers)
    places: dict[tuple[str, str], int] = {}
    scored = defaultdict[tuple[str, str], Counter[str]](Counter)
    rows = []
    for answer, provider, item in zip(answers, providers, items, strict=True):
        place = places.setdefault((answer.prompt, provider), len(places))
        scored[answer.prompt, provider][item] += 1
        names = {"prompt": answer.prompt, "provider": provider, SETUP: place, "item": item}
        rows.append(names | answer.cells)
    description = rows[0].get("description")
    setups = [
        Setup(prompt, {"provider": provider, "description": description}, own)
        for (prompt, provider), own in scored.items()
    ]
    remarks = list(_remarks(file, answers, scored.values()))
    habits = Habits(
        usual={"setup_parts": ["prompt", "provider", "description"]},
        remarks=dict.fromkeys(("item", "score", "success"), remarks),
    )
    return ToolLog(Records("promptfoo", rows, habits), setups)


def _remarks(
    file: File, answers: list[_Answer], repeats: Iterable[Counter[str]]
) -> Iterator[Caution]:
    """The warnings and doubts about errors and repeats."""
    if errors := sum(answer.is_error for answer in answers):
        yield cautions.PROVIDER_ERRORS.to_caution(results=plural(errors, "result"), file=file.name)
    if any(len(set(counts.values())) > 1 for counts in repeats):
        yield cautions.TESTS_WEIGHED_ALIKE.to_caution(file=file.name)
    if not file.is_json and not any(answer.name or answer.variables for answer in answers):
        yield cautions.TESTS_UNNAMED.to_caution(file=file.name)


def _provider_names(answers: list[_Answer]) -> list[str]:
    """Each answer's provider. One that is listed twice, as with two temperatures, is numbered."""
    columns = defaultdict[tuple[str, str], dict[int, int]](dict)
    names = []
    for answer in answers:
        seen = columns[answer.prompt, answer.provider]
        number = seen.setdefault(answer.column, len(seen) + 1)
        names.append(answer.provider if number == 1 else f"{answer.provider} #{number}")
    return names


def _item_names(answers: list[_Answer]) -> list[str]:
    """Each answer's test, named by its description, its variables, or else a number.

    Its place is no name for it: each repeat has another, and so may the same test in another run.
    """
    spelled = [json.dumps(answer.variables, sort_keys=True) for answer in answers]
    variables = defaultdict(set)
    for answer, own in zip(answers, spelled, strict=True):
        variables[answer.name].add(own)
    numbers = defaultdict[str, dict[Hashable, int]](dict)
    names = [""] * len(answers)
    for index in sorted(range(len(answers)), key=lambda index: answers[index].place):
        answer = answers[index]
        name = answer.name
        if not name or len(variables[name]) > 1:
            pairs = (f"{key}={value}" for key, value in sorted(answer.variables.items()))
            name = ", ".join(filter(None, [name, *pairs]))
        number = numbers[name].setdefault(answer.assertions, len(numbers[name]))
        if not name:
            names[index] = f"test {number}"
        else:
            names[index] = f"{name} #{number + 1}" if number else name
    return names


def _answers_in_json(file: File) -> Iterator[_Answer]:
    """The answers in JSON or JSON Lines; none if the file is not promptfoo's."""
    whole = file.document or {}
    summary = whole["results"] if isinstance(whole.get("results"), dict) else whole
    if {"promptIdx", "testIdx", "testCase"} <= file.first_record.keys():
        if file.head.lstrip().startswith("["):
            return
        results: Iterable[Any] = [whole] if whole else json_lines(file)
    elif isinstance(summary.get("results"), list) and {"stats", "version"} <= summary.keys():
        results = summary["results"]
    else:
        return
    config = convert(whole.get("config") or {}, JsonObject)
    shared = {"description": config.get("description"), "created": summary.get("timestamp")}
    for place, result in enumerate(results):
        yield _answer_of(convert(result, PromptfooResult), place, shared)


def _answer_of(result: PromptfooResult, place: int, shared: JsonObject) -> _Answer:
    prompt, provider, test = result.prompt, result.provider, result.test_case or PromptfooTest()
    is_error = result.failure_reason == ERROR or bool(result.error and not result.grading_result)
    if result.test_idx is not None:
        place = result.test_idx
    name = test.description or result.description or ""
    # The result's own variables also hold what earlier answers stored, and a session's id.
    variables = (result.vars or {}) if test.vars is None else test.vars
    is_known = result.test_case or name or variables
    return _Answer(
        prompt=prompt.label or prompt.display or prompt.raw or "",
        provider=provider.label or provider.id or "",
        column=result.prompt_idx or 0,
        place=place,
        name=str(name),
        variables=variables,
        assertions=json.dumps(test.assertions, sort_keys=True) if is_known else place,
        is_error=is_error,
        cells={
            **shared,
            "score": None if is_error else result.score,
            "success": None if is_error else result.success,
            "namedScores": result.named_scores or {},
            "vars": result.vars or variables,
            "metadata": test.metadata or {},
        },
    )


def _answers_in_csv(file: File) -> Iterator[_Answer]:
    """The answers in a CSV file; none if it is not promptfoo's.

    After the variables, each prompt has a column, and in later versions several.
    """
    if "] " not in file.head or not re.search(r'(^|[,;\t] ?)"?\[[^\]\n]+\] ', file.head[:100_000]):
        return
    resaved = re.search(r'(?i)([;\t])"?Status"?\1"?Score', file.head[:100_000])
    with file.path.open(encoding=file.encoding, newline="") as lines:
        reader = csv.reader(lines, delimiter=resaved[1] if resaved else ",", skipinitialspace=True)
        table = (cells for cells in reader if "".join(cells).strip())
        names, titles = _names_below_titles(table)
        prompts = _prompt_columns(names)
        is_promptfoos = False
        for place, cells in enumerate(table if prompts else ()):
            grades = {at: _status_and_score(names[at:], cells[at:]) for at in prompts}
            is_promptfoos |= any(status in STATUSES for status, _ in grades.values())
            if not is_promptfoos:
                return
            is_odd = any(status not in (*STATUSES, "") for status, _ in grades.values())
            if is_odd or len(cells) != len(names):
                where = f"in row {titles + place + 2:,}"
                raise InputError(
                    f"{file.name} is damaged or cut off {where}. Export it again.", "file"
                )
            variables = dict(zip(names[: min(prompts)], cells, strict=False))
            name = variables.pop("Description", "")
            for at, (status, score) in grades.items():
                is_scored = status in ("PASS", "FAIL")
                if status:  # or else this prompt was not run on this test
                    yield _Answer(
                        *prompts[at],
                        column=at,
                        place=place,
                        name=name,
                        variables=variables,
                        assertions=None if name or variables else place,
                        is_error=not is_scored,
                        cells={
                            "score": score if is_scored else None,
                            "success": status == "PASS" if is_scored else None,
                            "vars": variables,
                        },
                    )


def _names_below_titles(table: Iterator[list[str]]) -> tuple[list[str], int]:
    """The names of promptfoo's columns, or none; and how many narrower rows stood above them."""
    widest = 0
    for titles, cells in enumerate(itertools.islice(table, MOST_TITLES + 1)):
        names = [name.removeprefix("\ufeff").strip() for name in cells]
        width = sum(map(bool, names))
        providers = {provider for _, provider in _prompt_columns(names).values()}
        if providers and providers.isdisjoint(STATUSES) and width > widest:
            return names, titles
        widest = max(widest, width)
    return [], 0


def _prompt_columns(names: list[str]) -> dict[int, tuple[str, str]]:
    """The prompt and the provider of each column that has answers."""
    found = {}
    for at, name in enumerate(names):
        if labelled := _PROMPT_COLUMN.match(name):
            found[at] = labelled[2], labelled[1]
        elif _has_own_columns(names[at:]):
            found[at] = name, ""
    return found if any(provider for _, provider in found.values()) else {}


def _has_own_columns(names: list[str]) -> bool:
    """Whether the first of these is followed by its status and its score."""
    return [name.lower() for name in names[1:3]] == ["status", "score"]


def _status_and_score(names: list[str], cells: list[str]) -> tuple[str, str]:
    """The status and score in the cells from a prompt's own column on, or else empty ones."""
    if _has_own_columns(names) and len(cells) > 2:
        return cells[1].strip().upper(), cells[2]
    if cells and (graded := _GRADED_CELL.match(cells[0])):
        return graded[1], graded[2] or ("1" if graded[1] == "PASS" else "0")
    return "", ""
