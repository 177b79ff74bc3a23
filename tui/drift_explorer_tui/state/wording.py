"""The core's messages name flags. In the app they name the form's fields."""

import re
from collections.abc import Mapping

from drift_explorer.questions.instrument import TRY
from drift_explorer.settings.declaring import Setting
from drift_explorer.settings.kinds import OneOf

_FLAG = re.compile(
    r"(?<![\w-])(?:an? )?--([a-z][a-z-]*[a-z])(?: (\d+(?:\.\d+)?%?|[a-z-]+)(?![\w-]))?"
)


def in_fields(text: str, declared: Mapping[str, Setting]) -> str:
    def field(found: re.Match[str]) -> str:
        spec, after = declared.get(found[1].replace("-", "_")), found[2]
        if spec is None:
            return found[0]
        named = f"the field “{spec.label}”"
        if found.start() == 0 or text[: found.start()].endswith(". "):
            named = f"T{named[1:]}"
        if after is None:
            return named
        options = spec.kind.options if isinstance(spec.kind, OneOf) else ("none",)
        is_value = after in options or after[0].isdigit()
        return f"{named} set to {after}" if is_value else f"{named} {after}"

    words, program, arguments = text.partition(TRY)[0].partition("drift-explorer track ")
    return _FLAG.sub(field, words) + program + arguments  # a command to copy keeps its flags
