"""What the cells of a log mean, and which rows are left out, and why."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from drift_explorer.arrays import Array, Flags, Floats
from drift_explorer.display.spelling import few, plural
from drift_explorer.errors import InputError
from drift_explorer.logs.reading import numbers
from drift_explorer.logs.reading.cells import Cells
from drift_explorer.logs.reading.columns import Header
from drift_explorer.logs.reading.labels import Labels, combined
from drift_explorer.logs.reading.source import Source
from drift_explorer.logs.reading.words import bare, folded, plain, quoted, tidy
from drift_explorer.logs.settings import LogSettings
from drift_explorer.result import Caution

LARGEST = 1e100  # squares of sums of such numbers still fit a float
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|all|summe|gesamt|average|mean)\b:?( ?\(.*\))?")
_ZERO_DECIMALS = re.compile(r"[.,]0+$")
_NON_LABEL = re.compile(r"(?i)(.* )?total|#?n/?a|<na>|nan|null")  # or is NA Namibia?


class Rows:
    """Every array has a place for each row. `kept` says which rows still count."""

    def __init__(
        self, source: Source, header: Header, settings: LogSettings, columns: Collection[int | None]
    ) -> None:
        self.source, self.header, self.settings = source, header, settings
        self.warnings: list[Caution] = []
        self._labels: dict[int, Labels] = {}
        self._left_out: list[dict[str, Any]] = []
        conditions = [condition(header, "where", text) for text in settings.where or ()]
        used = {each for each in columns if each is not None} | {each[0] for each in conditions}
        self._loaded = sorted(used | {0})
        self.cells = Cells(source, self._loaded)
        self.kept: Flags = np.ones(self.cells.count, bool)
        self._leave_out_furniture()
        self._select(conditions)

    def _leave_out_furniture(self) -> None:
        """What stands in a table without being data."""
        self.leave_out(self.cells.empty_rows(), "empty")
        if self.source.separator:
            names = [self.source.columns[index] for index in self._loaded]
            self.leave_out(
                self.cells.rows_with(dict(zip(self._loaded, names, strict=True))), "the names again"
            )
            for row in np.flatnonzero(self.kept)[:-11:-1].tolist():
                texts = [plain(self.cells.at(row, index)) for index in self._loaded]
                # An index column with no name may stand before the word.
                named = texts[not names[0] and texts[0].isdecimal() :]
                first = next((text for text in named if text), "")
                if _TOTAL.fullmatch(first) and self._is_alone(row, texts.index(first)):
                    self.leave_out([row], "a total")
                elif len(texts) > 1 and not any(texts[1:]) and numbers.parse(first, ".") is None:
                    self.leave_out([row], "a note below the table")
                else:
                    break

    def _is_alone(self, row: int, place: int) -> bool:
        column = self._loaded[place]
        return len(self.cells.rows_with({column: self.cells.at(row, column)})) == 1

    def _select(self, conditions: Sequence[tuple[int, bool, str]]) -> None:
        """Values wanted of one column are alternatives; all else must hold together."""
        wanted = defaultdict(list)
        for column, equal, value in conditions:
            wanted[column, equal].append(value)
        for (column, equal), values in wanted.items():
            self.leave_out(self.matching(column, values, "where") != equal, "not wanted by --where")

    def matching(self, column: int, values: Sequence[str], setting: str) -> Flags:
        """The rows that hold one of the values, in any case or spelling of a number."""

        def meaning(text: str) -> Any:
            number = numbers.parse(text, ".") if len(text) < 16 else None
            if number is not None and number == number:
                return number
            return tidy(text) if self.settings.keep_case else plain(text)

        texts = self.cells.texts(column)
        meanings, wanted = [meaning(name) for name in texts.names], set(map(meaning, values))
        for value in values:
            if meaning(value) not in meanings and value:
                message = (
                    f"No row has {quoted(value)} in {quoted(self.header.names[column])}, which "
                    f"holds {few(map(quoted, texts.names), 8)}. Check --{setting}."
                )
                self.warnings.append(Caution("value_not_seen", message))
        return texts.where([each in wanted for each in meanings]) | (
            (texts.codes < 0) & ("" in wanted)
        )

    def labels(self, columns: Sequence[int], *, warn: bool = True) -> Labels:
        """Names of things. Spellings that differ only in case, or as 12 and 12.0, are one."""
        for column in columns:
            if column not in self._labels:
                self._labels[column] = self._merged(column)
        parts = [self._labels[column] for column in columns]
        for part in parts if warn else ():
            self._look_for_non_labels(part)
        if len(parts) == 1:
            return parts[0]
        both = combined(parts)
        return Labels(both.codes, [" / ".join(name) for name in both.names])

    def _look_for_non_labels(self, labels: Labels) -> None:
        suspects = [name for name in labels.names if _NON_LABEL.fullmatch(name)]
        known = set(labels.names)
        subtotals = {name for name in suspects if name.rpartition(" ")[0] in known}
        if subtotals:
            self.leave_out(labels.where([name in subtotals for name in labels.names]), "a subtotal")
        if odd := set(suspects).intersection(self.live(labels) if suspects else ()):
            names = few(map(quoted, sorted(odd)))
            message = (
                f"{names} counts as a label like any other. If it is none, drop it with --where."
            )
            self.warnings.append(Caution("odd_label", message))

    def _merged(self, column: int) -> Labels:
        texts = self.cells.texts(column)
        if any(map(_ZERO_DECIMALS.search, texts.names)) and all(
            re.fullmatch(r"-?\d+([.,]0+)?", name) for name in self.live(texts)
        ):
            return texts.renamed([_ZERO_DECIMALS.sub("", name) for name in texts.names])
        keys = [folded(name) for name in texts.names]
        if self.settings.keep_case or len(set(keys)) == len(keys):
            return texts
        counts = np.bincount(texts.codes + 1, minlength=len(keys) + 1)[1:]
        commonest = {keys[index]: texts.names[index] for index in counts.argsort(kind="stable")}
        merged = [quoted(commonest[name]) for name, count in Counter(keys).items() if count > 1]
        message = f"{few(merged)}: near spellings count as one. --keep-case parts them."
        self.warnings.append(Caution("case_merged", message))
        return texts.renamed([commonest[name] for name in keys])

    def live(self, labels: Labels) -> list[Any]:
        """The names on rows that still count."""
        if self.kept.all():
            return labels.names
        return labels.of(self.kept & (labels.codes >= 0)).names

    def numbers(self, column: int, *, whole: bool = False) -> Floats:
        """NaN where a cell is empty or says NA. `whole` numbers read 1,234 and 1.234 alike."""
        values, failed = self.cells.numbers(column, ".")
        in_doubt = self.source.separator == ";" or self.settings.decimal == "comma" or whole
        if self.source.separator != ",":
            head = (row[at] for row in self.source.head for at in self._loaded if at < len(row))
            in_doubt |= "," in numbers.marks_shown(text for text in head if "," in text)
        mark = self._decimal_mark(column, whole) if (failed & self.kept).any() or in_doubt else "."
        if mark == ",":
            values, failed = self.cells.numbers(column, ",")
        if (failed := failed & self.kept).any():
            texts = self.cells.texts(column)
            odd = texts.of(failed & (texts.codes >= 0))
            parsed = [numbers.parse(name, mark) for name in odd.names]
            readings = np.array([np.inf if each is None else each for each in parsed])
            values[failed & (texts.codes >= 0)] = readings[odd.codes]
        decimal = " with a decimal comma" * (mark == ",")
        self.refuse(
            np.abs(values) > LARGEST, column, f"is not a number{decimal}. Mend or empty it."
        )
        return values

    def _decimal_mark(self, column: int, whole: bool) -> str:
        if self.settings.decimal != "auto":
            return "." if self.settings.decimal == "point" else ","
        marked = {
            row: text
            for row, text in self.cells.marked(column)
            if self.kept[row] and re.search(r"\d[.,]\d|^[.,]\d", text)
        }
        shown = numbers.marks_shown(marked.values())
        if shown or not marked:
            return "," if shown == {","} else "."
        comma = any("," in text for text in marked.values())
        if whole and not all(text.endswith(".000") for text in marked.values()):
            return "." if comma else ","
        shown = numbers.marks_shown(cell for record in self.source.head for cell in record)
        if len(shown) == 1:
            return shown.pop()
        if comma or self.source.separator == ";":
            doubtful = [row for row, text in marked.items() if numbers.parse(text, ".") is not None]
            self.refuse(doubtful, column, "can be read two ways. Give --decimal point or comma.")
        return "."

    def refuse(self, rows: Flags | list[int], column: int, fault: str) -> None:
        """Raise for the first of these rows that counts, if there is one."""
        if (culprits := self._counting(rows)).size:
            row, name = int(culprits[0]), self.header.names[column]
            setting = next(
                (key for key, names in self.header.used.items() if name in names), "file"
            )
            text = quoted(self.cells.at(row, column))
            raise InputError(f"{self.source.place(row)}: {text} in {quoted(name)} {fault}", setting)

    def leave_out(self, rows: Flags | list[int], reason: str) -> None:
        if (dropped := self._counting(rows)).size:
            self.kept[dropped] = False
            first = (dropped[:5] + self.source.first_row).tolist()
            self._left_out.append({"reason": reason, "rows": len(dropped), "first": first})

    def require(self, missing: Flags, columns: Sequence[int]) -> None:
        """Leave out the rows that lack a value, and warn of it."""
        names = " or ".join(quoted(self.header.names[column]) for column in columns)
        if (lacking := self._counting(missing)).size:
            where = few(lacking + self.source.first_row) if len(lacking) < 100 else "see the input"
            count = plural(len(lacking), "row")
            message = f"{self.source.name}: left out {count} with no {names} ({where})."
            self.warnings.append(Caution("rows_left_out", message))
        self.leave_out(missing, f"no {names}")
        if not self.kept.any():
            reasons = "; ".join(f"{each['rows']:,} {each['reason']}" for each in self._left_out)
            hints = "".join(
                f" {each.message}" for each in self.warnings if each.code == "value_not_seen"
            )
            raise InputError(
                f"{self.source.name} has no rows to use ({reasons or 'none below the names'})."
                + (hints or " Check the file and the columns."),
                "where" if self.settings.where else "file",
            )

    def account(self) -> dict[str, Any]:
        """What was read, for a Result's `input`."""
        cut = [
            {"reason": "an unfinished last line", "rows": 1, "first": []}
        ] * self.source.cut_short
        return {
            "file": self.source.name,
            "read_as": self.source.description,
            "columns": self.header.used,
            "rows_used": int(self.kept.sum()),
            "rows_left_out": self._left_out + cut,
        }

    def _counting(self, rows: Flags | list[int]) -> Array:
        indices = np.array(rows, int) if isinstance(rows, list) else np.flatnonzero(rows)
        return indices[self.kept[indices]]


def condition(header: Header, setting: str, text: str) -> tuple[int, bool, str]:
    """COLUMN=VALUE or COLUMN!=VALUE, as the column, whether it must be equal, and the value."""
    found = re.fullmatch(r"(.+?)(!=|==|=)(.*)", text, re.DOTALL)
    if not found or not bare(found[1]):
        raise InputError(
            f"{setting} cannot be {quoted(text)}. It takes COLUMN=VALUE or COLUMN!=VALUE.", setting
        )
    return header.one(setting, found[1].strip()), found[2] != "!=", found[3].strip()
