"""Values that only a real run knows, such as the target's name or a query's result.

An unknown is equal to itself, and is printed as one word that stands for it. When it steers a
branch, the run picks an outcome, and the other outcome is rendered in a run of its own.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from hashlib import blake2b
from typing import Any

from dbt_contracts_gen.sql.words import OTHER_COLUMNS, UNKNOWN

_WORD = re.compile(rf"{UNKNOWN}[0-9a-f]{{12}}", re.IGNORECASE)
# A table's schema is not known either, and is rendered as a word that says which table it is.
_HIDDEN = re.compile(rf"{_WORD.pattern}|dcg_parent_[0-9a-f]{{12}}|dcg_this", re.IGNORECASE)
_MOST_BOUNDS = 3
_ITEM = "each of "


def digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


class Decisions:
    """The outcome of each question in one run."""

    def __init__(self, taken: Mapping[str, bool]) -> None:
        self.taken = dict(taken)
        self.alternatives: list[dict[str, bool]] = []
        self.has_assumed = False  # so a branch that was not entered may be entered elsewhere
        self.entered: dict[str, set[int]] = {}  # the branches, by their template's source
        self.steps = 0
        self.sought: dict[str, set[str]] = {}  # the names that unlisted columns were compared with

    def decide(self, question: str) -> bool:
        if question not in self.taken:
            self.alternatives.append(self.taken | {question: False})
            self.taken[question] = True
        return self.taken[question]

    def compare(self, name: str, question: str) -> bool:
        """`date_spine` tries a hundred powers of two. The first few show what it does with any."""
        asked = sum(q.startswith((f"{name} < ", f"{name} <= ")) for q in self.taken)
        if asked < _MOST_BOUNDS or question in self.taken:
            return self.decide(question)
        self.has_assumed = True
        return True

    def equals(self, name: str, other: object) -> bool:
        question = f"{name} == {other!r}"
        held = (q for q, is_true in self.taken.items() if is_true and q.startswith(f"{name} == "))
        if question not in self.taken and isinstance(other, str) and any(held):
            return False
        return self.decide(question)


def is_sure_to_run(when: Mapping[str, bool]) -> bool:
    """Nobody may ever set that variable, or have a target beyond those that the code names."""
    of_targets = [
        is_true for question, is_true in when.items() if question.startswith("target.name == ")
    ]
    others = when.keys() - {"is_incremental()", "dbt run"}
    return len(others) == len(of_targets) and (any(of_targets) or len(of_targets) < 2)


DECISIONS: ContextVar[Decisions] = ContextVar("decisions")


def _operator(sign: str) -> Callable[["Unknown", object], "Unknown"]:
    return lambda self, other: Unknown(sign.format(repr(self), repr(other)))


class Unknown:
    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return self._name

    def __str__(self) -> str:
        DECISIONS.get().has_assumed = True
        return f"{UNKNOWN}{digest(self._name)}"

    def __format__(self, spec: str) -> str:
        return str(result_of("format", (self, spec), {}) if spec else self)

    def __hash__(self) -> int:
        return hash(self._name)

    def __bool__(self) -> bool:
        if _ITEM in self._name:  # what a loop writes for an empty item is seldom valid SQL
            DECISIONS.get().has_assumed = True
            return True
        return DECISIONS.get().decide(self._name)

    def __eq__(self, other: object) -> bool:
        is_itself = isinstance(other, Unknown) and other._name == self._name
        return is_itself or DECISIONS.get().equals(self._name, other)

    def __contains__(self, item: object) -> bool:
        return bool(Unknown(f"{item!r} in {self._name}"))

    def __iter__(self) -> Iterator["Unknown"]:
        """Two items show what a loop does with each, and between them."""
        DECISIONS.get().has_assumed = True
        yield Unknown(f"{_ITEM}{self._name}")
        yield Unknown(f"next {_ITEM}{self._name}")

    def __getitem__(self, key: object) -> "Unknown":
        is_name = isinstance(key, str) and key.isidentifier()
        return Unknown(f"{self._name}.{key}" if is_name else f"{self._name}[{key!r}]")

    def __call__(self, *arguments: Any, **settings: Any) -> "Unknown":
        return result_of(self._name, arguments, settings)

    def __lt__(self, other: object) -> bool:
        return DECISIONS.get().compare(self._name, f"{self._name} < {other!r}")

    def __le__(self, other: object) -> bool:
        return DECISIONS.get().compare(self._name, f"{self._name} <= {other!r}")

    def __gt__(self, other: object) -> bool:
        return not self <= other

    def __ge__(self, other: object) -> bool:
        return not self < other

    __add__, __radd__ = _operator("({0} + {1})"), _operator("({1} + {0})")
    __sub__, __rsub__ = _operator("({0} - {1})"), _operator("({1} - {0})")
    __mul__, __rmul__ = _operator("({0} * {1})"), _operator("({1} * {0})")
    __truediv__, __floordiv__ = _operator("({0} / {1})"), _operator("({0} // {1})")
    __mod__ = _operator("({0} % {1})")

    def __neg__(self) -> "Unknown":
        return Unknown(f"-{self._name}")


def result_of(function: str, arguments: tuple[Any, ...], settings: Mapping[str, Any]) -> Unknown:
    given = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in settings.items())]
    return Unknown(f"{function}({', '.join(given)})")


def holds_unknown(value: object) -> bool:
    return isinstance(value, Unknown) or (isinstance(value, str) and bool(_WORD.search(value)))


def applied(
    name: str, run: Callable[[], Any], arguments: tuple[Any, ...], settings: Mapping[str, Any]
) -> Any:
    """A filter or a method. What it does to the word for an unknown says nothing of the value."""
    given = (*arguments, *settings.values())
    if any(isinstance(value, Unknown) for value in given):
        return result_of(name, arguments, settings)
    result = run()
    if not (arguments and holds_unknown(arguments[0])):
        return result
    if not (isinstance(result, str) and _WORD.search(result)):
        return result_of(name, arguments, settings)
    change = repr(result_of(name, arguments[1:], settings))
    return _WORD.sub(lambda word: f"{UNKNOWN}{digest(word[0].lower() + change)}", result)


def equal(left: Any, right: Any) -> bool:
    if not (isinstance(left, str) and isinstance(right, str)) or left == right:
        return bool(left == right)
    if OTHER_COLUMNS in f"{left} {right}".lower():
        for word, name in ((left.lower(), right), (right.lower(), left)):
            if (
                word.startswith(OTHER_COLUMNS)
                and name.isidentifier()
                and "dcg_" not in name.lower()
            ):
                DECISIONS.get().sought.setdefault(word, set()).add(name)
        return False
    for text, other in ((left, right), (right, left)):
        parts = _HIDDEN.split(text)
        if len(parts) > 1 and other.startswith(parts[0]) and other.endswith(parts[-1]):
            return DECISIONS.get().equals(repr(text), other)
    return False


def contains(container: Any, item: Any) -> bool:
    if isinstance(container, str):
        is_sure = isinstance(item, str) and (item in container or not _HIDDEN.search(container))
        return item in container if is_sure else bool(Unknown(f"{item!r} in {container!r}"))
    if isinstance(container, Unknown) or not isinstance(item, str | Unknown):
        return item in container
    members = list(container)
    if isinstance(item, str) and OTHER_COLUMNS not in item.lower():
        texts = " ".join(member for member in members if isinstance(member, str)).lower()
        if OTHER_COLUMNS in texts:  # a table with no list of columns has any that is named
            return True
        if len(members) > 20 and not _HIDDEN.search(f"{item} {texts}"):
            return item in members
    return any(equal(item, member) for member in members)
