"""When two spellings mean the same."""

import re
import unicodedata
from functools import lru_cache

_NOT_AVAILABLE = ("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none")
MISSING = frozenset(("", "-", "--", "–", "—", "?", *_NOT_AVAILABLE))
UNCALCULATED = "#UNCALCULATED"  # stands for a workbook's formula that has no value yet
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u2060\ufeff\u00ad"))


def without_invisibles(text: str) -> str:
    """The text without the differences that nobody can see."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def normalized(text: str) -> str:
    """The text without invisibles, in lower case, and with ordinary digits and signs."""
    return without_invisibles(unicodedata.normalize("NFKC", text)).casefold().replace("−", "-")


def label_key(label: str) -> str:
    """A label, whatever its letter case or width, and without a full stop at its end."""
    return (label.lower() if label.isascii() else normalized(label)).removesuffix(".")


@lru_cache(maxsize=1 << 14)
def column_key(name: str) -> str:
    """A column's name, whatever its case and spacing."""
    return re.sub(r"[\s_\-]+", "", normalized(name))


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:39] + "…")
