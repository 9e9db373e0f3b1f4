"""Compare pairs of tables in the warehouse, with at most three runs of dbt for all of them."""

from collections.abc import Sequence

from msgspec import Struct

from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.dbt_project.known_tests import unquoted
from dbt_contracts_gen.dbt_project.warehouse import Seen, Warehouse
from dbt_contracts_gen.model.data_diff import Counts, Sample, TableDiff, Tolerance
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.types import Kind
from dbt_contracts_gen.sql.data_diff import DataDiff, SharedColumn
from dbt_contracts_gen.sql.words import names_any
from dbt_contracts_gen.verify.pairs import Pair

# What the drivers of Postgres and Snowflake call the types of a query's columns.
_DRIVERS_KINDS = {
    "longinteger": Kind.INTEGER,
    "fixed": Kind.DECIMAL,
    "datetimetz": Kind.TIMESTAMP,
}


class Comparer(Struct, frozen=True):
    warehouse: Warehouse
    adapter: Adapter
    key: tuple[str, ...]
    tolerance: Tolerance
    where: str | None
    samples: int

    def compare(self, pairs: Sequence[Pair]) -> tuple[str, list[TableDiff]]:
        """With the name of the target that dbt took."""
        target, seen = self.warehouse.look_at([table for pair in pairs for table in pair.tables])
        sides = list(zip(pairs, seen[::2], seen[1::2], strict=True))
        plans = [self._plan(*side, target) for side in sides]
        results = zip(sides, plans, self._run(plans), strict=True)
        return target, [_diff(*side, plan, *result) for side, plan, result in results]

    def _run(self, plans: Sequence[DataDiff]) -> list[tuple[Counts, tuple[Sample, ...]]]:
        first = self.warehouse.rows_of([p.joined() if p.can_join else p.numbered() for p in plans])
        counts = [
            (plan.read_joined if plan.can_join else plan.read_numbered)(rows[0])
            for plan, rows in zip(plans, first, strict=True)
        ]
        again = {at: plans[at].numbered() for at, found in enumerate(counts) if found is None}
        differing = (at for at, found in enumerate(counts) if found is None or found.differ)
        sampled = {at: plans[at].samples(self.samples) for at in differing if self.samples}
        answers = iter(self.warehouse.rows_of([*again.values(), *sampled.values()]))
        settled = [
            c or p.read_numbered(next(answers)[0]) for p, c in zip(plans, counts, strict=True)
        ]
        samples = {at: tuple(map(plans[at].read_sample, next(answers))) for at in sampled}
        return [(found, samples.get(at, ())) for at, found in enumerate(settled)]

    def _plan(self, pair: Pair, old: Seen, new: Seen, target: str) -> DataDiff:
        for name, table, side in zip(pair.names, pair.tables, (old, new), strict=True):
            if not side.exists:
                build = f"run `dbt build --select {pair.model}`, or choose another --target"
                fix = build if table.node else "use a --target that can read the state's tables"
                raise DcgError(f"{name} is not built: {target} has no table {side.relation}", fix)
        if old.relation == new.relation:
            fix = "use a --target with another schema or database than the state has"
            raise DcgError(f"{' and '.join(pair.names)} are the same table, {old.relation}", fix)
        theirs = {name.lower(): (name, type_) for name, type_ in new.columns}
        shared = {
            name.lower(): SharedColumn(name, other[0], self._kind(type_), self._kind(other[1]))
            for name, type_ in old.columns
            if (other := theirs.get(name.lower()))
        }
        if not shared:
            fix = "compare them with a query of your own"
            raise DcgError(f"{' and '.join(pair.names)} have no column in common", fix)
        for name in (name for name in self.key if name.lower() not in shared):
            raise DcgError(
                f"`{name}` is not a compared column of {pair.model}", suggest(name, shared)
            )
        keys = ([unquoted(name).lower() for name in key] for key in (self.key, *pair.keys) if key)
        key = next((key for key in keys if shared.keys() >= set(key)), [])
        matched = [shared.pop(name) for name in dict.fromkeys(key)]
        return DataDiff(
            old.query,
            new.query,
            matched,
            [*shared.values()],
            self.adapter,
            self.tolerance,
            self.where,
        )

    def _kind(self, text: str) -> Kind:
        known = _DRIVERS_KINDS.get(text.lower())
        return known or (parse_type(text, self.adapter.name).kind if text else Kind.OTHER)


def _diff(
    pair: Pair, old: Seen, new: Seen, plan: DataDiff, counts: Counts, samples: tuple[Sample, ...]
) -> TableDiff:
    compared = tuple(column.old for column in (*plan.key, *plan.others))
    was, now = (
        [
            name
            for name in side.table_columns
            if not (
                names_any(table.query, [name])
                if table.query and not table.query.startswith("select * ")
                else name.lower() in map(str.lower, compared)
            )
        ]
        for table, side in zip(pair.tables, (old, new), strict=True)
    )
    # A version may drop a column. Another build of the same version may not.
    lost, left_out = ((), [*was, *now]) if pair.versions else (tuple(was), now)
    return TableDiff(
        pair.model,
        *pair.names,
        old.relation,
        new.relation,
        tuple(column.old for column in plan.key),
        compared,
        tuple(dict.fromkeys(left_out)),
        counts,
        lost,
        samples,
        tuple(column.old for column in (*plan.key, *plan.others) if column.needs_text),
    )
