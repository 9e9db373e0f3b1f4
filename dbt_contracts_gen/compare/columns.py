"""Columns and nested fields, matched by the name that a query resolves."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.compare import changes as c
from dbt_contracts_gen.compare.renames import Heirs
from dbt_contracts_gen.compare.types import TypeShift, compare_types
from dbt_contracts_gen.model.interface import Column, Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import ITEMS, KEYS, ColumnPath
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import DataType, Kind

_UNLIKE_JSON = {"json", "jsonb"}  # only one has equality and indexes, and only one keeps key order


def diff_columns(before: Interface, after: Interface, adapter: str | None) -> Iterator[c.Change]:
    return _Walk(before, adapter).level((), before.columns, after.columns, after.location)


class _Walk(Struct, frozen=True):
    model: Interface
    adapter: str | None

    def level(
        self, parent: ColumnPath, old: Sequence[Column], new: Sequence[Column], at: Location | None
    ) -> Iterator[c.Change]:
        added = {self.resolved(column): column for column in new}
        pairs = [(column, added.pop(self.resolved(column), None)) for column in old]
        gone = [column for column, kept in pairs if kept is None]
        heirs = Heirs(gone, list(added.values()), old, new)
        for column, kept in pairs:
            path = (*parent, column.name)
            if kept:
                yield from self.column(path, column, kept, kept.location or at)
                continue
            heir = heirs.take(column)
            yield c.ColumnRemoved(
                model=self.model,
                at=(heir and heir.location) or at,
                column=path,
                deprecation_date=column.keys.deprecation_date,
                renamed_to=heir.name if heir else None,
            )
            if heir:
                del added[self.resolved(heir)]
        for column in added.values():
            path = (*parent, column.name)
            yield c.ColumnAdded(model=self.model, at=column.location or at, column=path)
        order = [kept.name for _, kept in pairs if kept]
        staying = set(order)
        now = tuple(column.name for column in new if column.name in staying) if parent else ()
        if now and list(now) != order and ITEMS not in now:
            yield c.FieldsReordered(model=self.model, at=at, column=parent, order=now)

    def resolved(self, column: Column) -> str:
        """Where the warehouse keeps a name's case, quoting it or not makes no difference."""
        adapter = find_adapter(self.adapter) if self.adapter else None
        if adapter and adapter.columns_keep_case:
            return column.name
        if adapter and adapter.folds:
            return column.name if column.quoted else adapter.fold(column.name)
        return column.name.lower()

    def column(
        self, path: ColumnPath, old: Column, new: Column, at: Location | None
    ) -> Iterator[c.Change]:
        spelled_out = any(side.quoted and side.name != side.name.lower() for side in (old, new))
        folds = (adapter := find_adapter(self.adapter or "")) and adapter.folds
        if spelled_out and not folds and old.name != new.name:
            yield c.ColumnRemoved(
                model=self.model, at=at, column=path, deprecation_date=None, renamed_to=new.name
            )
            return
        yield from self.facts(path, old, new, at)
        types = self.types(old, new)
        shifts = [
            (compare_types(was, now) if now else TypeShift.RETYPED, was, now)
            for was, now in types
            if was
        ]
        if shifts:
            shift, was, now = max(shifts, key=lambda item: list(TypeShift).index(item[0]))
            written = self.written(old), self.written(new)
            if self.adapter == "postgres" and {name.lower() for name in written} == _UNLIKE_JSON:
                shift = TypeShift.RETYPED
            if shift is not TypeShift.SAME:
                yield c.TypeChanged(
                    model=self.model,
                    at=at,
                    column=path,
                    before=was,
                    after=now,
                    shift=shift,
                    written=written,
                )
            if shift is TypeShift.RETYPED:
                return
        old_type, new_type = types[0]
        if old_parts := _parts(old, old_type):
            yield from self.level(path, old_parts, _parts(new, new_type), at)

    def written(self, column: Column) -> str:
        """Its type in the warehouse's own words. Empty where a contract gives only its meaning."""
        named = column.keys.data_type or column.adapter_types.get(self.adapter or "")
        return " ".join((named or column.written_type or "").split())

    def types(self, old: Column, new: Column) -> list[tuple[DataType | None, DataType | None]]:
        """The types on our adapter; or, with none known, on every adapter that either names."""
        named = sorted({*old.adapter_types, *new.adapter_types})
        adapters: list[str | None] = [self.adapter] if self.adapter else [None, *named]
        return [(_type_on(old, adapter), _type_on(new, adapter)) for adapter in adapters]

    def facts(
        self, path: ColumnPath, old: Column, new: Column, at: Location | None
    ) -> Iterator[c.Change]:
        for fact, was, now in (
            (c.Fact.UNIT, old.keys.unit, new.keys.unit),
            (c.Fact.TIME_ZONE, old.keys.timezone, new.keys.timezone),
            (c.Fact.CLASSIFICATION, old.classification, new.classification),
            (c.Fact.PII, "true" if old.pii else None, "true" if new.pii else None),
            (c.Fact.DESCRIPTION, old.description, new.description),
        ):
            if not same_words(was, now, ignore_case=fact is not c.Fact.UNIT):
                yield c.FactChanged(
                    model=self.model, at=at, column=path, fact=fact, before=was, after=now
                )
        before, after = old.keys.deprecation_date, new.keys.deprecation_date
        if before != after:
            yield c.DeprecationChanged(
                model=self.model, at=at, column=path, before=before, after=after
            )


def same_words(old: str | None, new: str | None, *, ignore_case: bool = False) -> bool:
    if old == new:
        return True
    old, new = old or "", new or ""
    return old.lower().split() == new.lower().split() if ignore_case else old.split() == new.split()


def _type_on(column: Column, adapter: str | None) -> DataType | None:
    written = column.keys.data_type or column.adapter_types.get(adapter or "")
    return parse_type(written, adapter) if written else column.type


def _parts(column: Column, type_: DataType | None) -> list[Column]:
    """The fields that the type spells out, and those that are declared one by one."""
    inner: Sequence[tuple[str, DataType | None]] = ()
    if type_ and type_.kind is Kind.STRUCT:
        inner = type_.fields
    elif type_ and type_.kind is Kind.MAP:
        inner = ((KEYS, type_.key), (ITEMS, type_.item))
    elif type_ and type_.kind is Kind.ARRAY:
        inner = ((ITEMS, type_.item),)
    parts = {name.lower(): Column(name, part) for name, part in inner}
    for child in column.children:
        spelled = parts.get(child.name.lower())
        overridden = spelled is not None and (child.type is None or type_ != column.type)
        parts[child.name.lower()] = (
            replace(child, type=spelled.type) if spelled and overridden else child
        )
    return list(parts.values())
