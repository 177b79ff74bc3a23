"""The kinds of setting that name a user's code, and the keyword arguments to call it with.

Naming code never runs it: `engine/own_code.py` does that, in a task.
"""

import itertools
import math
import numbers
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from drift_explorer.errors import InputError
from drift_explorer.settings.declaring import Values, setting
from drift_explorer.settings.inputs import Input
from drift_explorer.settings.kinds import MOST_CELLS, Number, OneOf, Text, Vector

_IN_FILE = re.compile(r"(.+\.py):(\w+)")
_DESCRIBED = re.compile(r"<.+>")
_CONSTANTS = {"true": True, "false": False, "none": None}


class Code(str):
    """The name of a user's code: "mine.py:softmax", or "<softmax>" for a Python object.

    The object comes along as `packed`. A Result keeps the text alone.
    """

    packed: bytes | None = None

    @classmethod
    def from_text(cls, text: str) -> Self | None:
        """The code that a text names, if it names any."""
        return cls(text) if _IN_FILE.fullmatch(text) or _DESCRIBED.fullmatch(text) else None

    @classmethod
    def of(cls, given: object, description: str = "") -> Self:
        """The Code for a function or an object, as it is now.

        Raises ValueError if it cannot be copied.
        """
        import cloudpickle  # type: ignore[import-untyped, unused-ignore]

        code = cls(f"<{description or _description(given)}>")
        try:
            code.packed = cloudpickle.dumps(given)
        except Exception as error:  # a class may raise anything as it is pickled
            raise ValueError(
                f"Each block of runs gets a copy of it, and none can be made: {error}. Open such "
                "things inside it, or put it in a file and name it as FILE.py:NAME."
            ) from None
        return code

    @property
    def place(self) -> tuple[str, str] | None:
        """The file and the name in it, unless it is a Python object."""
        match = _IN_FILE.fullmatch(self)
        return (match[1], match[2]) if match else None


def _description(given: object) -> str:
    if isinstance(given, partial):
        plain = [f"{name}={value}" for name, value in given.keywords.items() if _is_plain(value)]
        return " ".join([_description(given.func), *plain])
    name = str(getattr(given, "__name__", type(given).__name__))
    return name.strip("<>")


def _is_plain(value: object) -> bool:
    return isinstance(value, numbers.Real) or (isinstance(value, str) and value.isidentifier())


def is_object(given: object) -> bool:
    """Whether it is a function, a class or an object of one, rather than a value or a list."""
    is_value = isinstance(given, Iterable | numbers.Number) or given is None
    is_model = hasattr(given, "predict")  # a forest is iterable, yet no list of its trees
    return callable(given) or is_model or not (is_value or hasattr(given, "__fspath__"))


def objects_as_code(parts: Iterable[Any]) -> list[Any]:
    """The parts, with each Python object as Code. Those of one name are numbered."""
    seen: Counter[str] = Counter()
    codes = []
    for part in parts:
        if not is_object(part):
            codes.append(part)
            continue
        name = _description(part)
        seen[name] += 1
        codes.append(Code.of(part, name if seen[name] == 1 else f"{name} {seen[name]}"))
    return codes


@dataclass(frozen=True)
class NameOrCode(OneOf):
    """A built-in one of `options`, or the user's own as Code."""

    @property
    def accepts(self) -> str:
        return f"{', '.join(self.options)}, or your own as FILE.py:NAME"

    def split(self, given: Any) -> list[Any]:
        return objects_as_code(self._parts(given))

    def _parts(self, given: Any) -> list[Any]:
        if isinstance(given, Code) or is_object(given):
            return [given]
        if isinstance(given, Iterable) and not isinstance(given, str):
            return [part for item in given for part in self._parts(item)]
        return super().split(given)

    def parse(self, given: Any) -> str:
        if isinstance(given, Code):
            return given
        if is_object(given):
            return Code.of(given)
        return Code.from_text(Text().parse(given).strip()) or super().parse(given)


@dataclass(frozen=True)
class VectorOrCode(Vector):
    """Numbers, or the user's own function that gives them, as Code."""

    @property
    def accepts(self) -> str:
        return f"{super().accepts}; or your own function as FILE.py:NAME"

    def split(self, given: Any) -> list[Any]:
        if isinstance(given, Code) or is_object(given):
            return objects_as_code([given])
        if isinstance(given, list | tuple) and any(map(callable, given)):
            return [part for item in objects_as_code(given) for part in self.split(item)]
        return super().split(given)

    def parse(self, given: Any) -> Any:
        if isinstance(given, Code):
            return given
        code = Code.from_text(given.strip()) if isinstance(given, str) else None
        return code or super().parse(given)

    def spell(self, value: Any) -> str:
        return str(value) if isinstance(value, Code) else super().spell(value)


def code_files(settings: object) -> list[Input]:
    """The files with the user's code that one cell names: a subject's `reads`."""
    places = [value.place for value in vars(settings).values() if isinstance(value, Code)]
    return [Input((place[0],)) for place in places if place]


@dataclass(frozen=True)
class Keywords(Text):
    """Keyword arguments. One value is a text such as "temperature=10; floor=0.1".

    A name may have a list or a range, and every combination is then a value.
    """

    noun: str = "NAME=VALUE"

    @property
    def accepts(self) -> str:
        return "NAME=VALUE, such as temperature=10,50, where a value is a number or a word"

    def split(self, given: Any) -> list[Any]:
        lists = _by_name(given)
        if math.prod(map(len, lists.values())) > MOST_CELLS:
            raise ValueError(f"That makes over {MOST_CELLS:,} cells, the limit. Give fewer values.")
        combinations = itertools.product(*lists.values()) if lists else ()
        return ["; ".join(map("{}={}".format, lists, values)) for values in combinations]

    def spell_all(self, values: tuple[str, ...]) -> str:
        return "; ".join(f"{name}={','.join(texts)}" for name, texts in _by_name(values).items())


def _by_name(given: Any) -> dict[str, list[str]]:
    """Each name's distinct values, as text."""
    lists: dict[str, list[str]] = {}
    for name, values in _assignments(given):
        texts = [str(part).strip() for part in Number(-1e300, 1e300).split(values)]
        if not name.isidentifier() or not texts or not all(map(_is_one_value, texts)):
            raise ValueError
        lists[name] = list(dict.fromkeys([*lists.get(name, ()), *texts]))
    return lists


def _assignments(given: Any) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(str(name), values) for name, values in given.items()]
    if isinstance(given, list | tuple):
        return [assignment for item in given for assignment in _assignments(item)]
    parts = [part.partition("=") for part in Text().parse(given).split(";")]
    return [(name.strip(), values) for name, _, values in parts]


def _is_one_value(text: str) -> bool:
    return bool(re.fullmatch(r"[\w.+/~-]+", text))


def keyword_arguments(keywords: str | None) -> dict[str, Any]:
    """What one value of a Keywords setting stands for."""
    lists = _by_name(keywords) if keywords else {}
    return {name: _python_value(text) for name, (text,) in lists.items()}


def _python_value(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return _CONSTANTS.get(text.lower(), text)


def keywords_setting(noun: str) -> Any:
    """The field `with_`, whose flag is --with."""
    help = f"Keyword arguments for your own {noun}, such as temperature=10,50. Each can be swept."
    return setting(None, Keywords(), help, label="with")


def refuse_idle_keywords(given: Values, name: str) -> None:
    """Raise InputError if --with is given, and the setting `name` has no Code."""
    has_code = any(isinstance(value, Code) for value in given.get(name, ()))
    if given.get("with_", (None,)) != (None,) and not has_code:
        raise InputError(
            f"--with is for code of your own. Name some with --{name}, or leave it out.", "with_"
        )
