"""Give each table the promises that the contract's Soda and dbt checks make about it."""

from collections.abc import Iterator, Mapping
from textwrap import shorten

from dbt_contracts_gen.contracts.formats.engines.dbt import dbt_parts
from dbt_contracts_gen.contracts.formats.engines.parts import Faulty, Part, Place
from dbt_contracts_gen.contracts.formats.engines.soda import soda_parts
from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.quality import engine_of
from dbt_contracts_gen.contracts.formats.table import TableBuilder
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.rules.lint.check_cannot_run import CHECK_CANNOT_RUN
from dbt_contracts_gen.yamlio.loading import load_yaml


def read_engine_checks(tables: Mapping[str, TableBuilder]) -> None:
    """`tables` may hold a table under several names."""
    by_name = {table.name.lower(): table for table in tables.values()}
    by_name |= {name.lower(): table for name, table in tables.items()}
    for table in dict.fromkeys(tables.values()):
        for node, whole in table.waiting:
            assert isinstance(whole.guarantee, p.Opaque)
            _read(node, whole, whole.guarantee, Place(table, by_name, whole.guarantee.column))


def _read(node: ContractNode, whole: p.Promise, text: p.Opaque, place: Place) -> None:
    parts = list(_parts(node, text, place))
    if not parts:
        place.table.promise(text, node.at, whole.tier, whole.name, whole.description)
        return
    tier = whole.tier if node.text("severity") else None
    promises: list[tuple[TableBuilder, p.Promise]] = []
    for part in parts:
        table = part.table
        for meaning in part.meanings:
            name = meaning.name or (whole.name if len(parts) == 1 else None)
            own_tier = p.Tier.WARN if meaning.warns else tier
            promises.append((table, table.derive(meaning.guarantee, node.at, own_tier, name)))
        if part.obstacle:
            unknown = p.Opaque(text.kind, part.text, text.column if table is place.table else None)
            promises.append((table, table.derive(unknown, node.at, tier, gap=str(part.obstacle))))
        if isinstance(part.obstacle, Faulty):
            message = f"`{shorten(part.text, 80)}` cannot be tested: {part.obstacle}"
            table.remark(CHECK_CANNOT_RUN, message, "correct the check", node.at)
    promises.sort(key=lambda pair: pair[0].name)  # the order of the sections means nothing
    said = tuple((None if table is place.table else table.name, one) for table, one in promises)
    about = whole.name, whole.description, node.at
    place.table.engine_checks.append(p.EngineCheck(text, whole.tier, None, *about, parts=said))


def _parts(node: ContractNode, text: p.Opaque, place: Place) -> Iterator[Part]:
    body = node.data.get("implementation", node.data.get("specification"))
    if isinstance(body, str):
        try:
            body = load_yaml(body, node.at.file)
        except DcgError as error:
            yield Part(place.table, text.detail, obstacle=Faulty(error.cause))
            return
    if body:
        yield from (soda_parts if engine_of(text) == "soda" else dbt_parts)(body, place)
