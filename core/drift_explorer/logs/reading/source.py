"""A file as named columns of text that DuckDB can select."""

from dataclasses import dataclass, field

import duckdb

MOST_COLUMNS = 5_000
# DuckDB drops all that follows a quote which never closes. This, in a row of our own, shows that
# it has read a delimited file to the end.
END = "the end of the file"


@dataclass(frozen=True)
class Source:
    """`cells` are SQL expressions over `relation`. No text of the user's is ever part of SQL."""

    name: str
    description: str
    database: duckdb.DuckDBPyConnection
    relation: str
    columns: list[str]
    cells: list[str]
    first_row: int = 1
    separator: str = ""
    beyond: str = "NULL::VARCHAR"  # what stands to the right of the last column
    head: list[list[str]] = field(default_factory=list)
    cut_short: bool = False
    most_rows: float = float("inf")

    def place(self, row: int) -> str:
        return f"{self.name}, row {row + self.first_row}"
