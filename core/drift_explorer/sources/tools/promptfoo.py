"""The results of promptfoo, as JSON or CSV: a row for each test, prompt and provider."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator

from drift_explorer.sources.files.file import File
from drift_explorer.sources.tables.habits import Habits
from drift_explorer.sources.tables.records import JsonObject, Records

ERROR = 2  # a failureReason: the provider gave no answer, so there is nothing to score
HABITS = Habits(usual={"plans": ["prompt", "provider", "description"]})
_PROMPT_COLUMN = re.compile(r"\[([^\]]+)\] (.*)", re.DOTALL)
_GRADED_CELL = re.compile(r"\[(PASS|FAIL|ERROR)\](?: \((-?[\d.]+)[,)])?")  # in earlier versions


def records(file: File) -> Records | None:
    if file.kind != "text":
        return None
    rows = list(_of_json(file) if file.is_json else _of_csv(file))
    if not rows:
        return None
    # A test's place is no name for it: another run may have its tests in another order.
    variables = defaultdict(set)
    for row in rows:
        variables[row["item"]].add(json.dumps(row["vars"], sort_keys=True, ensure_ascii=False))
    for row in rows:
        name, place = row["item"], row.pop("place")
        if not name or len(variables[name]) > 1:
            spelled = (f"{key}={value}" for key, value in sorted(row["vars"].items()))
            row["item"] = ", ".join(filter(None, [name, *spelled])) or f"test {place}"
    return Records("promptfoo", rows, HABITS)


def _of_json(file: File) -> Iterator[JsonObject]:
    whole = file.document or {}
    summary = whole["results"] if isinstance(whole.get("results"), dict) else whole
    results = summary.get("results")
    if not isinstance(results, list) or "stats" not in summary or "version" not in summary:
        return
    # They stand in the order in which they ended. `promptIdx` has the order that was declared.
    declared = sorted(enumerate(results), key=lambda each: each[1].get("promptIdx") or 0)
    for place, result in declared:
        prompt, provider = result.get("prompt") or {}, result.get("provider") or {}
        test = result.get("testCase") or {}
        answered = result.get("failureReason") != ERROR and (
            result.get("gradingResult") or not result.get("error")
        )
        yield {
            "prompt": prompt.get("label") or prompt.get("display") or prompt.get("raw"),
            "provider": provider.get("label") or provider.get("id"),
            "description": (whole.get("config") or {}).get("description"),
            "created": summary.get("timestamp"),
            "item": test.get("description") or result.get("description"),
            "place": result.get("testIdx", place),
            "score": result.get("score") if answered else None,
            "success": result.get("success") if answered else None,
            "namedScores": result.get("namedScores") or {},
            "vars": result.get("vars") or test.get("vars") or {},
            "metadata": test.get("metadata") or {},
        }


def _of_csv(file: File) -> Iterator[JsonObject]:
    """After the variables, each prompt has a column, and in later versions several."""
    if not re.search(r'(^|,)"?\[[^\]\n]+\] ', file.head[:100_000]):
        return
    with file.path.open(encoding=file.encoding, newline="") as lines:
        table = csv.reader(lines)
        names = [name.removeprefix("\ufeff") for name in next(table)]
        matches = map(_PROMPT_COLUMN.match, names)
        prompts = {at: found for at, found in enumerate(matches) if found}
        if not prompts:
            return
        for place, cells in enumerate(table):
            variables = dict(zip(names[: min(prompts)], cells, strict=False))
            description = variables.pop("Description", "")
            for at, found in prompts.items():
                if names[at + 1 : at + 3] == ["Status", "Score"] and len(cells) > at + 2:
                    status, score = cells[at + 1 : at + 3]
                elif at < len(cells) and (graded := _GRADED_CELL.match(cells[at])):
                    status, score = graded.groups()
                    if not score:
                        score = "1" if status == "PASS" else "0"
                else:
                    continue
                yield {
                    "prompt": found[2],
                    "provider": found[1],
                    "item": description,
                    "place": place,
                    "score": None if status == "ERROR" else score,
                    "success": None if status == "ERROR" else status == "PASS",
                    "vars": variables,
                }
