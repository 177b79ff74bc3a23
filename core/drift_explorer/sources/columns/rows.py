"""What the cells of a log mean, and which rows are left out, and why."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from drift_explorer.arrays import Array, Flags, Floats, Integers
from drift_explorer.cautions import sources as cautions
from drift_explorer.display.spelling import few, plural
from drift_explorer.errors import InputError
from drift_explorer.result import Caution
from drift_explorer.sources.columns import numbers, repeats, totals
from drift_explorer.sources.columns.cells import Cells
from drift_explorer.sources.columns.header import Header
from drift_explorer.sources.columns.labels import Labels, combined
from drift_explorer.sources.settings import LogSettings
from drift_explorer.sources.tables.table import LogTable
from drift_explorer.sources.words import UNCALCULATED, label_key, normalized, quoted

LARGEST = 1e100  # squares of sums of such numbers still fit a float
_ZERO_DECIMALS = re.compile(r"[.,]0+$")
_NON_LABEL = re.compile(r"(?i)#?n/?a|<na>|nan|null")  # or is NA Namibia?


class Rows:
    """Every array has a place for each row. `kept` says which rows still count."""

    def __init__(
        self,
        table: LogTable,
        header: Header,
        settings: LogSettings,
        columns: set[int],
        hints: set[int],
    ) -> None:
        self.table, self.header, self.settings = table, header, settings
        self.warnings: list[Caution] = list(table.warnings)
        self.loaded = sorted(columns | hints)
        self.hints = hints - columns  # they decide nothing about a row
        self.cells = Cells(table, self.loaded)
        if (origins := repeats.unfold_lists(table, header, self.cells.place)) is not None:
            self.cells.follow(origins)
        self.kept: Flags = np.ones(self.cells.count, bool)
        self.kept[self.cells.end_rows] = False
        self.wanted = self.kept  # by --where, whether or not they have a value in each column
        self.failed: Flags | None = None  # the rows that were left out for their status
        self.doubtful_notes = 0  # rows left out as notes, which may be labels with no values
        self.worked_out: dict[int, Floats] = {}  # by column, numbers that are not as written
        self._labels: dict[int, Labels] = {}
        self._left_out: list[dict[str, Any]] = []

    @property
    def row_numbers(self) -> Integers:
        """The numbers of the rows that still count, as a spreadsheet shows them."""
        return self.cells.row_numbers(np.flatnonzero(self.kept))

    def labels(self, columns: Sequence[int], *, warn: bool = True) -> Labels:
        """Each row's label. Spellings that differ only in case, or as 12 and 12.0, are one."""
        if len(columns) == 1 and (identities := self.item_ids(columns[0])):
            return identities
        for column in columns:
            if column not in self._labels:
                self._labels[column] = self._merged_spellings(column)
        parts = [self._labels[column] for column in columns]
        if warn:
            for part in parts:
                self._warn_of_odd_labels(part)
        if len(parts) == 1:
            return parts[0]
        both = combined(parts)
        return Labels(both.codes, [" / ".join(name) for name in both.names])

    def item_ids(self, column: int) -> Labels | None:
        """The labels of a column that only names the items, if they are very many plain ids."""
        is_only_item = (
            self.header.uses_of(column) == ["item"] and len(self.header.used["item"]) == 1
        )
        return self.cells.identities(column) if is_only_item else None

    def _warn_of_odd_labels(self, labels: Labels) -> None:
        suspects = [name for name in labels.names if _NON_LABEL.fullmatch(name)]
        suspects += [labels.names[place] for place in totals.suspects(labels)]
        if not suspects:
            return
        if odd := set(suspects).intersection(self.kept_names(labels)):
            first = int((labels.where([name in odd for name in labels.names]) & self.kept).argmax())
            names = few(map(quoted, sorted(odd)))
            warning = cautions.ODD_LABEL.to_caution(names=names, place=self.cells.place(first))
            if warning not in self.warnings:
                self.warnings.append(warning)

    def _merged_spellings(self, column: int) -> Labels:
        texts = self.cells.texts(column)
        if any(map(_ZERO_DECIMALS.search, texts.names)) and all(
            re.fullmatch(r"-?\d+([.,]0+)?", name) for name in self.kept_names(texts)
        ):
            return texts.renamed([_ZERO_DECIMALS.sub("", name) for name in texts.names])
        keys = [label_key(name) for name in texts.names]
        if self.settings.keep_case or len(set(keys)) == len(keys):
            return texts
        counts = np.bincount(texts.codes + 1, minlength=len(keys) + 1)[1:]
        commonest = {keys[index]: texts.names[index] for index in counts.argsort(kind="stable")}
        merged = [quoted(commonest[name]) for name, count in Counter(keys).items() if count > 1]
        self.warnings.append(cautions.CASE_MERGED.to_caution(names=few(merged)))
        return texts.renamed([commonest[name] for name in keys])

    def kept_names(self, labels: Labels) -> list[Any]:
        """The names on rows that still count."""
        if self.kept.all():
            return labels.names
        return labels.of(self.kept & (labels.codes >= 0)).names

    def numbers(self, column: int, *, whole: bool = False) -> Floats:
        """Each row's number, or NaN where a cell is empty or says NA.

        `whole` numbers read 1,234 and 1.234 alike.
        """
        if column in self.worked_out:
            return self.worked_out[column]
        values, failed = self.cells.numbers(column, ".")
        in_doubt = ";" in self.table.separators or self.settings.decimal == "comma" or whole
        if self.table.separators != {","}:
            head = (text for text in self.table.head_cells(self.loaded) if "," in text)
            in_doubt |= "," in numbers.marks_shown(head)
        mark = "."
        if in_doubt or (failed & self.kept).any() or self.cells.has_sign(column, ","):
            mark = self._decimal_mark(column, whole)
        if mark == ",":
            values, failed = self.cells.numbers(column, ",")
        failed = failed & self.kept
        if failed.any():
            texts = self.cells.texts(column)
            failed &= texts.codes >= 0
            odd = texts.of(failed)
            parsed = [numbers.parse(name, mark) for name in odd.names]
            # What is no number becomes infinite, and so is refused below.
            by_label = np.array([np.inf if value is None else value for value in parsed])
            values = values.copy()
            values[failed] = by_label[odd.codes]
            if (self.kept & (values != 0) & (values != 1) & np.isfinite(values)).any():
                words = texts.where([normalized(name) in numbers.TRUTHS for name in texts.names])
                self.refuse(words, column, "is a yes or no among other numbers. Mend or empty it.")
        if (percents := self.cells.containing(column, "%")) is not None:
            plain = ~percents & (values != 0) & np.isfinite(values)
            fewer = min(plain & self.kept, percents & self.kept, key=np.count_nonzero)
            self.refuse(fewer, column, "is unlike the rest. Give all of them a %, or none.")
        number = "a number with a decimal comma" if mark == "," else "a number"
        is_too_large = (values > LARGEST) | (values < -LARGEST)
        self.refuse(is_too_large, column, f"is not {number}. Mend or empty it.")
        return values

    def _decimal_mark(self, column: int, whole: bool) -> str:
        if self.settings.decimal != "auto":
            return "." if self.settings.decimal == "point" else ","
        marked = {
            row: text
            for row, text in self.cells.first_with_marks(column).items()
            if self.kept[row] and re.search(r"\d[.,]\d|^[.,]\d", text)
        }
        if not marked or any(numbers.mark_shown(text) == "." for text in marked.values()):
            return "."
        if any(map(numbers.mark_shown, marked.values())):
            return ","
        comma = any("," in text for text in marked.values())
        if whole and not all(text.endswith(".000") for text in marked.values()):
            return "." if comma else ","
        shown = numbers.marks_shown(self.table.head_cells(range(len(self.table.columns))))
        if len(shown) == 1:
            return shown.pop()
        if comma or ";" in self.table.separators:
            doubtful = [row for row, text in marked.items() if numbers.parse(text, ".") is not None]
            self.refuse(doubtful, column, "can be read two ways. Give --decimal point or comma.")
        return "."

    def refuse(self, rows: Flags | list[int], column: int, fault: str) -> None:
        """Raise for the first of these rows that counts, if there is one."""
        culprits = self._kept_among(rows)
        if culprits.size:
            row, column = int(culprits[0]), self.header.source_of(column)
            text, name = self.cells.at(row, column), quoted(self.header.names[column])
            culprit = name if text == UNCALCULATED else f"{quoted(text)} in {name}"
            message = f"{self.cells.place(row)}: {culprit} {fault}"
            raise InputError(message, next(iter(self.header.uses_of(column)), "file"))

    def leave_out(self, rows: Flags | list[int], reason: str) -> None:
        """Stop counting these rows, and note the reason for `account`."""
        dropped = self._kept_among(rows)
        if dropped.size:
            self.kept[dropped] = False
            first = self.cells.row_numbers(self.cells.without_repeats(dropped)[:5]).tolist()
            self._left_out.append({"reason": reason, "rows": len(dropped), "first": first})

    def require(self, missing: Flags, columns: Sequence[int]) -> None:
        """Leave out the rows that lack a value, and warn of it."""
        sources = map(self.header.source_of, columns)
        names = " or ".join(quoted(self.header.names[column]) for column in sources)
        lacking = self._kept_among(missing)
        if lacking.size:
            where = few(self.cells.row_numbers(self.cells.without_repeats(lacking)[:100]))
            if len(lacking) >= 100 or len(self.table.parts) > 1:
                where = f"the first is {self.cells.place(lacking[0])}"
            count = plural(len(lacking), "row")
            facts = {"file": self.table.name, "rows": count, "columns": names, "where": where}
            self.warnings.append(cautions.ROWS_LEFT_OUT.to_caution(**facts))
        self.leave_out(missing, f"no {names}")
        if not self.kept.any():
            reasons = "; ".join(f"{entry['rows']:,} {entry['reason']}" for entry in self._left_out)
            hints = "".join(
                f" {warning.message}"
                for warning in self.warnings
                if warning.code in ("value_not_seen", "failed_runs")
            )
            raise InputError(
                f"{self.table.name} has no rows to use ({reasons or 'none below the names'})."
                + (hints or " Check the file and the columns."),
                "where" if self.settings.where else "file",
            )

    def account(self) -> dict[str, Any]:
        """What was read, for a Result's `input`."""
        cut = []
        if count := sum(part.cut_short for part in self.table.parts):
            cut = [{"reason": "an unfinished last line", "rows": count, "first": []}]
        return {
            "file": self.table.name,
            "read_as": self.table.description,
            "columns": self.header.used,
            "rows_used": int(self.kept.sum()),
            "rows_left_out": self._left_out + cut,
        }

    def _kept_among(self, rows: Flags | list[int]) -> Array:
        indices = np.array(rows, int) if isinstance(rows, list) else np.flatnonzero(rows)
        return indices[self.kept[indices]]
