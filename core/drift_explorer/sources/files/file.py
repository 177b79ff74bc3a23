"""One plain file of a log, and what kind of file it is. Its content tells, and not its name."""

import itertools
import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, Literal

import chardet

from drift_explorer.errors import InputError

HEAD = 1 << 20
# With other Latin code pages among them, small Western files would be taken for those.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "gb18030", "big5hkscs"),
)
_ACCENT = re.compile(rb"\xc3[\x80-\xbf][\0-\x7f]")  # in UTF-8
_BETWEEN = re.compile(r"[\s,\[\]]*")
_AS_CSV = "Export its table as CSV or Parquet."
# How a file starts, or how its name ends: what it is, and what to do.
_KINDS_NOT_READ = {
    rb"SQLite format 3": ("an SQLite database", _AS_CSV),
    rb".{8}DUCK": ("a DuckDB database", _AS_CSV),
    rb"\xd0\xcf\x11\xe0": ("an old or a locked workbook", "Save it as xlsx or CSV."),
    rb"ARROW1|FEA1": ("an Arrow (Feather) file", _AS_CSV),
    rb"ORC[\x00-\x1f]|Obj\x01": ("an ORC or Avro file", _AS_CSV),
    rb"\x89HDF": ("an HDF5 file", _AS_CSV),
    rb"\x93NUMPY|\x80[\x02-\x05]": ("a NumPy or pickle file", "Write it with pandas' to_csv."),
    rb"RD[XA][23]\n|X\n\x00\x00|\$FL[23]|<stata_dta>": ("a file of R, SPSS or Stata", _AS_CSV),
    rb"%PDF": ("a PDF", "Find the table that it was made from."),
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar": ("a tar, 7z or rar archive", "Unpack it first."),
    rb":W&B": ("a Weights & Biases run file", "Export the runs' table as CSV."),
    rb".{12,40}brain\.Event": ("a TensorBoard event file", "Download its scalars as CSV."),
    rb"(?i:(\s*%[^\n]*\n)*\s*@relation\s)": ("an ARFF file", _AS_CSV),
    rb"(?i:(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table))": ("an XML or HTML file", _AS_CSV),
    rb"---\r?\n(- )?[\w-]+:\s|\.ya?ml$": ("a YAML file", "Export it as JSON or CSV."),
}


@dataclass
class File:
    """`name` is as the user knows it, and `path` is where its unpacked bytes are."""

    name: str
    path: Path
    stated_encoding: str | None = None

    @cached_property
    def kind(self) -> Literal["parquet", "archive", "text"]:
        with self.path.open("rb") as file:
            start = file.read(1 << 14)
        if start.startswith(b"PAR1"):
            return "parquet"
        if start.startswith(b"PK\x03\x04"):
            return "archive"
        ending = PurePath(self.name).suffix.lower().encode(errors="replace")
        for mark, (what, remedy) in _KINDS_NOT_READ.items():
            if re.match(mark, start, re.DOTALL) or re.fullmatch(mark, ending):
                raise InputError(f"{self.name} is {what}, which is not read. {remedy}", "file")
        return "text"

    @cached_property
    def encoding(self) -> str:
        if self.stated_encoding:
            return self.stated_encoding
        with self.path.open("rb") as file:  # after the start, plain ASCII tells nothing
            chunks = iter(lambda: file.read(1 << 16) + file.readline(HEAD), b"")
            data = next(chunks, b"") + b"".join(part for part in chunks if not part.isascii())
        found = chardet.detect(data, max_bytes=max(1, len(data)), include_encodings=ENCODINGS)
        guess = found["encoding"] or "utf-8"  # it takes text with control characters for binary
        # A file that is partly UTF-8 would give one label two spellings, so its other lines fail.
        is_partly_utf_8 = "125" in guess and (data.startswith(BOM_UTF8) or _ACCENT.search(data))
        return "utf-8" if is_partly_utf_8 else guess

    @cached_property
    def head(self) -> str:
        """The first whole lines."""
        with self.path.open(encoding=self.encoding, errors="replace") as file:
            return (file.read(HEAD) + file.readline(HEAD)).replace("\ufeff", "")

    @property
    def is_json(self) -> bool:
        return self.kind == "text" and bool(re.match(r"\s*(\{|\[\s*\{)", self.head))

    @cached_property
    def first_record(self) -> dict[str, Any]:
        """The first object of JSON Lines or of an array, if the head holds it whole."""
        return next(json_objects(self.head), {}) if self.is_json else {}

    @cached_property
    def document(self) -> dict[str, Any] | None:
        """The JSON object, if the file is a single one."""
        if not self.is_json or not self.head.lstrip().startswith("{"):
            return None
        if len(list(itertools.islice(json_objects(self.head), 2))) > 1:
            return None
        try:
            return dict(json.loads(self.path.read_text(self.encoding).removeprefix("\ufeff")))
        except json.JSONDecodeError as error:
            if error.msg == "Extra data":
                return None
            cause = f"{error.msg.removesuffix(' at').lower()} in line {error.lineno:,}"
            message = f"{self.name} is damaged ({cause}). Mend it, or export it again."
            raise InputError(message, "file") from None

    def take_document(self) -> dict[str, Any] | None:
        """The `document`, which then no longer stays in memory."""
        document = self.document
        del self.document
        return document


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """The JSON objects of a text, up to the first that is cut off or damaged."""
    decoder, end = json.JSONDecoder(), 0
    with suppress(ValueError, RecursionError):
        while between := _BETWEEN.match(text, end):
            record, end = decoder.raw_decode(text, between.end())
            if isinstance(record, dict):
                yield record
