"""Where a new Avro schema reads old records without an error, and gets wrong values."""

import json
from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Change
from dbt_contracts_gen.compare.topic_changes import DefaultFillsOldRecords, EncodingChanged
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.promises import ITEMS, ColumnPath
from dbt_contracts_gen.model.wire import AvroField, AvroType
from dbt_contracts_gen.topics.avro import matches, written_field


def avro_surprises(model: Interface, old: AvroType, new: AvroType) -> Iterator[Change]:
    seen: set[tuple[AvroType, AvroType]] = set()
    waiting: list[tuple[ColumnPath, AvroType, AvroType]] = [((), old, new)]
    for path, written, read in waiting:
        for was in written.branches:
            alike = sorted(read.branches, key=lambda branch: branch.kind != was.kind)
            now = next((branch for branch in alike if matches(branch, was)), None)
            if now is None or (was, now) in seen:
                continue
            seen.add((was, now))
            before, after = _encoding(was), _encoding(now)
            if before and after and before != after:
                yield EncodingChanged(
                    model=model, at=now.at, column=path, before=before, after=after
                )
            if now.parts:
                waiting.append(((*path, ITEMS), was.parts[0], now.parts[0]))
            sources = {field: written_field(field, was) for field in now.fields}
            waiting += [((*path, f.name), s.type, f.type) for f, s in sources.items() if s]
            gone = [field for field in was.fields if field not in sources.values()]
            added = [field for field, source in sources.items() if source is None]
            yield from _defaults(model, path, gone, added)


def _encoding(type_: AvroType) -> str | None:
    if type_.logical == "decimal":
        return f"decimal with scale {type_.scale}"
    is_timed = type_.logical and type_.logical.endswith(("-millis", "-micros", "-nanos"))
    if type_.logical and type_.logical.startswith("io.debezium.time."):
        return type_.logical
    return type_.logical.removeprefix("local-") if type_.logical and is_timed else None


def _defaults(
    model: Interface, path: ColumnPath, gone: list[AvroField], added: list[AvroField]
) -> Iterator[Change]:
    for field in added:
        if field.default in (None, [], {}):
            continue
        words = set(field.name.lower().split("_"))
        related = (
            old
            for old in gone
            if words & set(old.name.lower().split("_")) or old.name.lower() in field.name.lower()
        )
        replaced = next(related, None)
        yield DefaultFillsOldRecords(
            model=model,
            at=field.at,
            column=(*path, field.name),
            default=json.dumps(field.default, ensure_ascii=False),
            replaces=(*path, replaced.name) if replaced else None,
        )
