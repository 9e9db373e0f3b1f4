"""How each column of an old version lives on in the new one, and whether a shim can serve it."""

import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.compare.types import TypeShift, compare_types
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.interface import Column, Interface
from dbt_contracts_gen.model.types import DataType, Kind
from dbt_contracts_gen.model.wording import describe
from dbt_contracts_gen.sql.edits import QueryEdit

# Promises that the old version's tests would fail on, if the new version's rows broke them.
_ABOUT_ROWS = (
    p.NotNull,
    p.Unique,
    p.PrimaryKey,
    p.AllowedValues,
    p.Pattern,
    p.Format,
    p.Length,
    p.Range,
    p.RowRule,
    p.Reference,
)


class Heir(Struct, frozen=True):
    old: Column
    new: Column | None
    expression: str | None  # the old value from the new version's columns; None: we won't guess
    is_given: bool = False  # by the user

    @property
    def is_unchanged(self) -> bool:
        new = self.new
        return bool(
            new and (new.name, new.type) == (self.old.name, self.old.type) and self.expression
        )


class Succession(Struct, frozen=True):
    old: Interface
    new: Interface
    heirs: tuple[Heir, ...]
    edit: QueryEdit

    @property
    def changes_rows(self) -> bool:
        return self.edit.changes_rows

    @property
    def renames(self) -> dict[str, str]:
        named = ((heir.old.name, heir.new.name) for heir in self.heirs if heir.new)
        return {old: new for old, new in named if old != new}

    @property
    def added(self) -> list[Column]:
        kept = {heir.new.name for heir in self.heirs if heir.new}
        return [column for column in self.new.columns if column.name not in kept]

    @property
    def lost_promises(self) -> list[str]:
        """What the old version promises of its rows, and the new one does not, in words."""
        back = {new: old for old, new in self.renames.items()}
        kept = {replace_words(describe(g), back) for g in _guarantees(self.new)}
        apart = {heir.old.name for heir in self.heirs if heir.is_given or not heir.new}
        return [
            describe(guarantee)
            for guarantee in dict.fromkeys(_guarantees(self.old))
            if describe(guarantee) not in kept
            and not apart.intersection(path[0] for path in p.columns_of(guarantee))
        ]

    def obstacles(self, shaped: Mapping[str, str]) -> Iterator[str]:
        """Why a shim would not give the old version's readers what they have today.

        `shaped` holds the renames that we put around the query, after `edit`.
        """
        for heir in (heir for heir in self.heirs if heir.expression is None):
            name = heir.old.name
            if heir.new is None:
                yield f"{name} is gone (say how to get it with --rename or --derive)"
            else:
                yield f"{name} has another type, meaning or formula (undo that with --derive)"
        if doubt := self.edit.doubt or next(self._unproved(shaped), None):
            yield doubt
        for promise in self.lost_promises:
            yield f"the new version does not promise that {promise}"

    def _unproved(self, shaped: Mapping[str, str]) -> Iterator[str]:
        """What a contract or an option says of a column counts only if the SQL agrees."""
        later = {was.lower(): now.lower() for was, now in shaped.items()}
        for heir in self.heirs:
            name = self.edit.renamed.get(heir.old.name.lower(), heir.old.name.lower())
            is_taken_on_trust = heir.new and heir.expression and not heir.is_given
            if is_taken_on_trust and heir.new and later.get(name, name) != heir.new.name.lower():
                yield f"the SQL does not show that {heir.new.name} holds what {heir.old.name} did"
        derivations = " ".join(heir.expression or "" for heir in self.heirs if heir.is_given)
        if any(not names_any(derivations, [name]) for name in self.edit.added):
            yield "the query differs by more than its final aliases"


def find_succession(
    old: Interface,
    new: Interface,
    edit: QueryEdit,
    renames: Mapping[str, str],
    derivations: Mapping[str, str],
    adapter: Adapter,
) -> Succession:
    for name in (*renames, *derivations):
        column_named(old, name)
    by_name = {column.name.lower(): column for column in new.columns}
    had = {column.name.lower() for column in old.columns}
    stated = {c.keys.renamed_from.lower(): n for n, c in by_name.items() if c.keys.renamed_from}
    stated = dict(edit.renamed) | {was: now for was, now in stated.items() if now not in had}
    stated |= {was.lower(): column_named(new, now).name.lower() for was, now in renames.items()}
    given = {name.lower(): expression for name, expression in derivations.items()}
    heirs = []
    for column in old.columns:
        name = column.name.lower()
        heir = by_name.get(stated.get(name, name))
        if name in given:
            used = [by_name[n] for n in by_name.keys() - had if names_any(given[name], [n])]
            heir = heir or (used[0] if len(used) == 1 else None)
            heirs.append(Heir(column, heir, given[name], is_given=True))
        elif heir and name not in edit.recomputed and _holds_the_same(column, heir):
            heirs.append(Heir(column, heir, identifier(heir, adapter)))
        else:
            heirs.append(Heir(column, heir, None))
    return Succession(old, new, tuple(heirs), edit)


def column_named(table: Interface, name: str) -> Column:
    columns = {column.name.lower(): column for column in table.columns}
    if name.lower() not in columns:
        raise DcgError(f"{table.label} has no column `{name}`", suggest(name, columns))
    return columns[name.lower()]


def identifier(column: Column, adapter: Adapter) -> str:
    """As the contract's generated YAML spells it, or as hand-written YAML does."""
    is_from_contract = column.location is not None
    needed = is_from_contract and adapter.needs_quotes(column.name)
    quote = column.keys.quote if column.keys.quote is not None else column.quoted or needed
    return adapter.quote(column.name) if quote else column.name


def key_of(table: Interface) -> tuple[str, ...]:
    return next(iter(keys_of(table)), ())


def keys_of(table: Interface) -> list[tuple[str, ...]]:
    """The primary key first, then each set of columns that is unique."""
    found = list(_guarantees(table))
    primary = [g.columns for g in found if isinstance(g, p.PrimaryKey)]
    unique = (g.columns for g in found if isinstance(g, p.Unique))
    return primary + [tuple(c[0] for c in key) for key in unique if all(len(c) == 1 for c in key)]


def replace_words(text: str, replacements: Mapping[str, str]) -> str:
    """Whole names, outside SQL strings."""
    lowered = {old.lower(): new for old, new in replacements.items()}
    return re.sub(r"'[^']*'|\w+", lambda word: lowered.get(word[0].lower(), word[0]), text)


def names_any(text: str, names: Iterable[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.I) for name in names)


def _guarantees(table: Interface) -> Iterator[p.Guarantee]:
    firm = (promise for promise in table.promises if promise.tier is not p.Tier.WARN)
    return (one.guarantee for one in firm if isinstance(one.guarantee, _ABOUT_ROWS))


def _holds_the_same(old: Column, new: Column) -> bool:
    if (old.keys.unit, old.keys.timezone) != (new.keys.unit, new.keys.timezone):
        return False
    if (old.keys.data_type, old.adapter_types) != (new.keys.data_type, new.adapter_types):
        return False
    return old.type == new.type or bool(old.type and new.type and _casts_back(old.type, new.type))


def _casts_back(old: DataType, new: DataType) -> bool:
    """Whether the new type holds each old value exactly. One that does not fit is an error."""
    if old.kind is Kind.INTEGER:
        return new.kind is Kind.INTEGER or (new.kind is Kind.DECIMAL and new.scale == 0)
    is_simple = old.kind in (Kind.DECIMAL, Kind.FLOAT, Kind.TEXT, Kind.BINARY, Kind.TIMESTAMP)
    return is_simple and compare_types(old, new) not in (TypeShift.NARROWED, TypeShift.RETYPED)
