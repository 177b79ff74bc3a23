"""SQL that reads the common spellings of a number. The rest is left to `numbers.parse`."""

import re
from collections.abc import Sequence

_UNITS = "$€£%"
# Money, percentages and groups of thousands, as most files write them.
_DRESSED = r"-?[$€£]?(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)({mark}\d+)?( ?[%€])?"
_THOUSANDS_WITH_UNDERSCORES = r"\s*[+-]?[1-9]\d{0,2}(_\d{3})+([.,]\d+)?\s*"


def number_in(cell: str, mark: str, first_cells: Sequence[str], may_have_underscores: bool) -> str:
    """SQL for the number in a cell with this decimal mark, or for NULL if it cannot tell.

    `first_cells` only choose which way is tried first, since a way that fails is slow.
    """
    signs = _group_sign(mark) + _UNITS
    ways = [_plain(cell, mark, may_have_underscores), _dressed(cell, mark, signs)]
    dressed = list(filter(re.compile(f"[{signs}]").search, first_cells))
    if 2 * len(dressed) > len(first_cells):
        in_use = "".join(sign for sign in signs if sign in "".join(dressed))
        ways.insert(0, _dressed(cell, mark, in_use))
    return f"coalesce({', '.join(ways)})"


def _group_sign(mark: str) -> str:
    return "," if mark == "." else "."


def _plain(cell: str, mark: str, may_have_underscores: bool) -> str:
    spelled = cell if mark == "." else f"replace(replace({cell}, '.', '_._'), ',', '.')"
    number = f"TRY_CAST({spelled} AS DOUBLE)"
    if not may_have_underscores:
        return number
    # DuckDB skips an underscore between any two digits, and so would read 0_5 as 5.
    return f"""CASE WHEN contains({cell}, '_')
        AND NOT regexp_full_match({cell}, '{_THOUSANDS_WITH_UNDERSCORES}')
        THEN NULL ELSE {number} END"""


def _dressed(cell: str, mark: str, signs: str) -> str:
    """SQL for a number that has only these signs about it. Any other makes the cast fail."""
    pattern = _DRESSED.format(group=re.escape(_group_sign(mark)), mark=re.escape(mark))
    digits = cell
    for sign in signs.replace(".", ""):  # this is much quicker than trim
        digits = f"replace({digits}, '{sign}', '')"
    if mark == ",":
        digits = f"replace(replace({digits}, '.', ''), ',', '.')"
    number = f"TRY_CAST({digits} AS DOUBLE)"
    if "%" in signs:
        number += f" / if(suffix({cell}, '%'), 100, 1)"
    return f"CASE WHEN regexp_full_match({cell}, '{pattern}') THEN {number} END"
