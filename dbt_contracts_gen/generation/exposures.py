"""The dbt exposure of each declared consumer."""

from collections.abc import Callable, Iterable
from typing import Any

from dbt_contracts_gen.dbt_project.manifest_graph import CONSUMER_META
from dbt_contracts_gen.model.consumer import Consumer, Read
from dbt_contracts_gen.model.escaping import escape_jinja

# A model's versions once the plan is carried out: None if it has none, empty if it is not there.
Versions = Callable[[str], list[str | None]]


def exposure_entries(
    consumers: Iterable[Consumer], versions: Versions, *, nests_meta: bool
) -> list[dict[str, Any]]:
    return [_entry(consumer, versions, nests_meta) for consumer in consumers]


def _entry(consumer: Consumer, versions: Versions, nests_meta: bool) -> dict[str, Any]:
    texts = {"description": consumer.description, "url": consumer.url}
    owner = {"name": consumer.team, "email": consumer.email}
    refs = (_ref(read, list(versions(read.model))) for read in consumer.reads)
    unstated = {read.label for read in consumer.reads if read.columns is None}
    columns: dict[str, list[str]] = {}
    for read in (read for read in consumer.reads if read.label not in unstated):
        columns.setdefault(read.label, []).extend(map(escape_jinja, read.columns or ()))
    meta = {"meta": {CONSUMER_META: {"name": consumer.name, "columns": columns}}}
    return {
        "name": consumer.name,
        "type": consumer.type,
        **{key: escape_jinja(text) for key, text in texts.items() if text},
        "owner": {key: escape_jinja(text) for key, text in owner.items() if text},
        "depends_on": list(dict.fromkeys(filter(None, refs))),
        **({"config": meta} if nests_meta else meta),
    }


def _ref(read: Read, versions: list[str | None]) -> str | None:
    """A ref to what is not there would stop dbt from parsing; `lint` reports it instead."""
    if read.version and read.version in versions:
        is_number = read.version.isdecimal() and not read.version.startswith("0")
        return f"ref('{read.model}', v={read.version if is_number else repr(read.version)})"
    return f"ref('{read.model}')" if None in versions or (versions and not read.version) else None
