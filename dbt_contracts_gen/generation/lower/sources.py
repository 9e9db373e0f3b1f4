"""A table that we only consume, as a table of a dbt source."""

from datetime import timedelta

from dbt_contracts_gen.generation.lower.body import Body
from dbt_contracts_gen.generation.lower.models import contract_meta
from dbt_contracts_gen.generation.lower.scope import Scope, Subject
from dbt_contracts_gen.generation.lower.times import loaded_at
from dbt_contracts_gen.generation.lower.versions import table_name
from dbt_contracts_gen.generation.lowered import Enforcement, LoweredModel, Starter
from dbt_contracts_gen.model.escaping import escape_jinja
from dbt_contracts_gen.model.extension import SourceKeys
from dbt_contracts_gen.model.promises import Freshness, Tier
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import TEXT
from dbt_contracts_gen.yamlio.data import Entry


def lower_source(subject: Subject, scope: Scope) -> tuple[LoweredModel, list[Enforcement]]:
    table = subject.interface
    keys = table.keys.source if isinstance(table.keys.source, SourceKeys) else None
    body = Body(subject, scope, None, scope.adapter_of(None))
    config: Entry = {}
    for promise in table.promises:
        guarantee = promise.guarantee
        # A failing source test would stop every model downstream; freshness has its own command.
        is_native = isinstance(guarantee, Freshness) and not config
        body.keep(promise, skip_tests=is_native)
        if is_native and isinstance(guarantee, Freshness) and not body.enforcements[-1].gap:
            limit = "warn_after" if promise.tier is Tier.WARN else "error_after"
            config["loaded_at_field"] = escape_jinja(
                loaded_at(body.typed[guarantee.column], body.adapter)
            )
            config["freshness"] = {limit: _period(guarantee.max_age)}
            body.enforcements[-1] = replace(body.enforcements[-1], source_freshness=True)
    if not subject.contract.is_pinned:
        body.keep_declared_lengths()
        body.keep_shape()
    config["meta"] = contract_meta(subject, scope)
    if tags := subject.tags:
        config["tags"] = tags

    entry: Entry = {"name": table.name}
    if (identifier := table_name(subject)) and identifier != table.name:
        entry["identifier"] = identifier
    if table.description:
        entry["description"] = escape_jinja(table.description)
    entry |= {"config": config} if scope.target.nests_meta else config
    entry |= body.finish()

    source: Entry = {"name": subject.source_name}
    schemas = (server.schema for server in subject.contract.servers if server.schema)
    if schema := (keys and keys.schema) or next(schemas, None):
        source["schema"] = escape_jinja(schema)
    if keys and keys.database:
        source["database"] = escape_jinja(keys.database)
    stem = f"stg_{subject.source_name}__{table.name}"
    context = {
        "source": subject.source_name,
        "table": table.name,
        # A cast to a sized text would cut a longer value in silence.
        "columns": [
            (one.identifier, body.adapter.render(TEXT) if one.size else one.data_type)
            for one in body.typed.values()
        ],
    }
    wants_staging = keys is not None and keys.staging and not scope.knows(stem)
    starters = (Starter(stem, "sql/staging.sql", context),) if wants_staging else ()
    lowered = LoweredModel(entry, (subject.contract.file,), table.location, source, starters)
    return lowered, body.enforcements


def _period(age: timedelta) -> Entry:
    minutes = max(round(age.total_seconds() / 60), 1)
    sizes = (("day", 1440), ("hour", 60), ("minute", 1))
    period, size = next((period, size) for period, size in sizes if minutes % size == 0)
    return {"count": minutes // size, "period": period}
