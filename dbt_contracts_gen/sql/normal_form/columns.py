"""The columns of a table or a query, of which some may have no known name."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import NamedTuple

from dbt_contracts_gen.sql.normal_form.terms import Rewrite, Term
from dbt_contracts_gen.sql.words import OTHER_COLUMNS, UNKNOWN

_MADE_UP_NAME = re.compile(r"_?(?:c|col|column|f)_?\d+_?|.*\W.*", re.DOTALL)


class Column(NamedTuple):
    name: str  # empty when the warehouse makes one up
    value: Term
    words: frozenset[str] = frozenset()  # those that a made-up name may be

    @property
    def is_pattern(self) -> bool:
        """A loop wrote it for each of some columns or values that only a run knows."""
        return UNKNOWN in self.name.lower() or OTHER_COLUMNS in self.name.lower()


class Rest(NamedTuple):
    """Whatever other columns a table has. Any that is named exists."""

    find: Callable[[str], Term]
    declared: tuple[str, ...] = ()  # some that it is said to have
    hidden: frozenset[str] = frozenset()

    @property
    def value(self) -> Term:
        return Term("rest", (self.find("*"),), sorted(self.hidden))


Entry = Column | Rest


def either(values: Iterable[Term]) -> Term:
    """One of these, for reasons that both branches share."""
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else Term("either", distinct, unordered=True)


class Columns:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = tuple(entries)
        self.listed = [entry for entry in self.entries if isinstance(entry, Column)]
        self.rests = [entry for entry in self.entries if isinstance(entry, Rest)]

    @cached_property
    def by_name(self) -> dict[str, list[Term]]:
        found: dict[str, list[Term]] = {}
        for column in self.listed:
            found.setdefault(column.name, []).append(column.value)
        return found

    @cached_property
    def patterns(self) -> list[Column]:
        return [column for column in self.listed if column.is_pattern]

    @cached_property
    def names(self) -> list[str]:
        """Those that it is known to have."""
        listed = (c.name for c in self.listed if c.name and not c.is_pattern)
        declared = (name for r in self.rests for name in r.declared if name not in r.hidden)
        return list(dict.fromkeys((*listed, *declared)))

    @property
    def is_open(self) -> bool:
        return bool(self.rests or self.patterns)

    @property
    def values(self) -> list[Term]:
        return [entry.value for entry in self.entries]

    @cached_property
    def whole(self) -> Term:
        names = [entry.name if isinstance(entry, Column) else "*" for entry in self.entries]
        return Term("record", self.values, tuple(names))

    @property
    def unlisted(self) -> Term:
        patterns = (Term("pattern", (c.value,), c.name) for c in self.patterns)
        return Term("unlisted", [*(rest.value for rest in self.rests), *patterns], unordered=True)

    def has(self, name: str) -> bool:
        return name in self.by_name or bool(self._declaring(name))

    def find(self, name: str) -> Term | None:
        """None if it certainly has no such column."""
        found, stars = list(self.by_name.get(name, ())), self._declaring(name)
        if stars:  # in the order in which they stand
            own = (
                e for e in self.entries if e in stars or (isinstance(e, Column) and e.name == name)
            )
            found = [e.value if isinstance(e, Column) else e.find(name) for e in own]
        if len(set(found)) > 1:
            return Term("first of", found)
        if found:
            return found[0]
        if OTHER_COLUMNS in name.lower():
            return self.unlisted
        found = [rest.find(name) for rest in self.rests if name not in rest.hidden]
        found += (Term("pattern", (c.value,), (c.name, name)) for c in self.patterns)
        found += (c.value for c in self.listed if not c.name and name.lower() in c.words)
        # DuckDB calls the second of two columns named `id` `id_1`.
        stem, _, number = name.rpartition("_")
        is_copy = number.isdigit() and len(self.by_name.get(stem, ())) + len(self.rests) > 1
        if is_copy and stem in self.by_name:
            found.append(Term("copy", self.by_name[stem], name))
        if "" in self.by_name and _MADE_UP_NAME.fullmatch(name):
            found.append(Term("made up", (self.whole,), name))
        return either(found) if found else None

    def spelled_out(self) -> "Columns":
        """For `table.*`."""
        return self

    def mapped(self, change: Rewrite) -> "Columns":
        return Columns(_mapped(entry, change) for entry in self.entries)

    def without(self, names: Iterable[str]) -> "Columns":
        gone = frozenset(names)
        kept = (e for e in self.entries if isinstance(e, Rest) or e.name not in gone)
        hidden = gone - self.by_name.keys()
        return Columns(
            e._replace(hidden=e.hidden | hidden | gone.intersection(e.declared))
            if isinstance(e, Rest)
            else e
            for e in kept
        )

    def renamed(self, names: list[str]) -> "Columns":
        """`t (a, b)` names columns by their position."""
        if not names:
            return self
        leading = self.entries[: len(names)]
        if len(leading) == len(names) and all(isinstance(entry, Column) for entry in leading):
            pairs = zip(names, leading, strict=True)
            return Columns([*(Column(n, e.value) for n, e in pairs), *self.entries[len(names) :]])
        whole = self.whole
        named = (Column(name, Term("position", (whole,), at)) for at, name in enumerate(names))
        return Columns([*named, Rest(lambda name: Term("after", (whole,), (len(names), name)))])

    def _declaring(self, name: str) -> list[Rest]:
        return [r for r in self.rests if name in r.declared and name not in r.hidden]


def _mapped(entry: Entry, change: Rewrite) -> Entry:
    if isinstance(entry, Column):
        return Column(entry.name, change(entry.value), entry.words)
    return entry._replace(find=cache(lambda name: change(entry.find(name))))
