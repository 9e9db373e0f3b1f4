"""Hold each topic's schema to its compatibility mode, as a registry would, with no registry."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import structs

from dbt_contracts_gen.compare.changes import Change
from dbt_contracts_gen.compare.topic_changes import Unreadable
from dbt_contracts_gen.contracts.streams.avro import table_record
from dbt_contracts_gen.contracts.streams.avro_schema import parse_avro
from dbt_contracts_gen.exports.avro import export_avro
from dbt_contracts_gen.exports.table import ExportedTable
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import ITEMS, dotted
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wire import AvroType, Mode, Obstacle
from dbt_contracts_gen.policy.verdict import SeverityRules
from dbt_contracts_gen.rules import judge, rule_of
from dbt_contracts_gen.settings.generate import GenerateSettings
from dbt_contracts_gen.settings.registry import RegistrySettings
from dbt_contracts_gen.topics.avro import avro_obstacles
from dbt_contracts_gen.topics.json_schema import json_obstacles
from dbt_contracts_gen.topics.surprises import avro_surprises

TOPIC_STANDARDS = (Standard.AVRO, Standard.JSON_SCHEMA)
# The versions of a schema up to the base's, newest first, each with the words to call it by.
SchemaHistory = Callable[[Contract], Iterable[tuple[str, Contract]]]


def judge_topics(
    findings: Iterable[Finding],
    before: Sequence[Contract],
    after: Sequence[Contract],
    policy: SeverityRules,
    settings: RegistrySettings,
    *,
    mode: Mode | None = None,
    history: SchemaHistory | None = None,
) -> list[Finding]:
    """The weighed findings of all contracts, with what the wire adds to those of topics.

    A `mode` asks for the registry's verdict alone, so that harm to the table only warns.
    """
    judged = list(findings)
    if mode and len(before) == len(after) == 1:
        judged += policy.weigh(judge(_as_topics(before[0], after[0], mode), policy.context))
    for old, new in _pairs(before, after, by_position=mode is not None):
        if _canonical(old) == _canonical(new):
            continue
        held_to = mode or settings.mode_of(new.file)
        earlier = history(old) if history and held_to.is_transitive else ()
        changes = [*_unreadable([("the old schema", old), *earlier], new, held_to)]
        is_legal = not changes
        if old.standard is new.standard is Standard.AVRO:
            rows = (table_record(_avro(contract)) for contract in (old, new))
            changes += avro_surprises(old.interfaces[0], *rows)
        own = [finding for finding in judged if _is_about(finding, old, new)]
        judged = [finding for finding in judged if not _is_about(finding, old, new)]
        own = [finding for finding in own if not _is_on_new_field(finding, old)]
        own += policy.weigh(judge(changes, policy.context))
        judged += (_advised(f, held_to, is_legal, only_wire=mode is not None) for f in own)
    return judged


def same_topic(old: Contract, new: Contract) -> Contract:
    """`new` under `old`'s name. A JSON Schema is named for its file, and a copy's file differs."""
    if not old.standard is new.standard is Standard.JSON_SCHEMA:
        return new
    was, now = old.interfaces[0], new.interfaces[0]
    table = replace(now, name=was.name, keys=structs.replace(now.keys, source=was.keys.source))
    return replace(new, id=old.id, interfaces=(table,))


def _as_topics(old: Contract, new: Contract, mode: Mode) -> Iterator[Change]:
    """Two data contracts, judged by the Avro that each of their tables exports."""
    if old.standard in TOPIC_STANDARDS and new.standard in TOPIC_STANDARDS:
        return

    def topic(contract: Contract, table: Interface) -> Contract:
        schema = export_avro(
            ExportedTable(contract, table), GenerateSettings().default_decimal
        ).text
        document = json.loads(schema)
        return replace(contract, standard=Standard.AVRO, interfaces=(table,), document=document)

    earlier = {table.name: table for table in old.interfaces}
    for table in (table for table in new.interfaces if table.name in earlier):
        places = {path: column.location for path, column in table.walk()}
        versions = [("the old contract", topic(old, earlier[table.name]))]
        for change in _unreadable(versions, topic(new, table), mode):
            yield replace(change, at=places.get(change.column, table.location))


def _pairs(
    before: Sequence[Contract], after: Sequence[Contract], *, by_position: bool
) -> list[tuple[Contract, Contract]]:
    old, new = ([c for c in side if c.standard in TOPIC_STANDARDS] for side in (before, after))
    if by_position and len(old) == len(new) == 1:
        return [(old[0], new[0])]
    by_file = {contract.file: contract for contract in old}
    staying = {contract.file for contract in new}
    moved = {contract.id: contract for contract in old if contract.file not in staying}
    found = ((by_file.get(c.file) or moved.get(c.id), c) for c in new)
    return [(was, now) for was, now in found if was]


def _canonical(contract: Contract) -> str:
    return json.dumps(contract.document, sort_keys=True)


def _avro(contract: Contract) -> AvroType:
    return parse_avro(contract.document, contract.file)


def _unreadable(
    versions: list[tuple[str, Contract]], new: Contract, mode: Mode
) -> Iterator[Change]:
    """Each obstacle once, against the newest version that has it."""
    told = set()
    directions = [way for way, on in ((True, mode.is_backward), (False, mode.is_forward)) if on]
    for label, old in versions:
        for backward in directions:
            for obstacle in _obstacles(*((new, old) if backward else (old, new))):
                path = _column(obstacle, new)
                if (backward, path, obstacle.problem) not in told:
                    told.add((backward, path, obstacle.problem))
                    at = obstacle.reader_at if backward else obstacle.writer_at
                    yield Unreadable(
                        model=versions[0][1].interfaces[0],
                        at=at or _json_location(new, path),
                        column=path,
                        mode=mode,
                        is_backward=backward,
                        problem=obstacle.problem,
                        earlier=label,
                    )


def _obstacles(reader: Contract, writer: Contract) -> list[Obstacle]:
    if reader.standard is not writer.standard:
        return [Obstacle((), "one of {writer} and {reader} is Avro, and the other is not")]
    if reader.standard is Standard.AVRO:
        return avro_obstacles(_avro(reader), _avro(writer))
    return json_obstacles(reader.document, writer.document)


def _column(obstacle: Obstacle, contract: Contract) -> tuple[str, ...]:
    """In a Debezium envelope, `before.x` and `after.x` are both the table's `x`."""
    if contract.standard is Standard.AVRO and obstacle.path[:1] in (("before",), ("after",)):
        schema = _avro(contract)
        return obstacle.path[1:] if table_record(schema) is not schema else obstacle.path
    return obstacle.path


def _json_location(contract: Contract, path: tuple[str, ...]) -> Location:
    steps = (("items",) if name == ITEMS else ("properties", name) for name in path)
    return Location(contract.file, tuple(step for pair in steps for step in pair))


def _is_about(finding: Finding, old: Contract, new: Contract) -> bool:
    return finding.location is not None and finding.location.file in (old.file, new.file)


def _is_on_new_field(finding: Finding, old: Contract) -> bool:
    """Whether producers may be asked for a new field is for the mode to say."""
    known = {dotted(path) for path, _ in old.interfaces[0].walk()}
    return rule_of(finding).hurts == "writers" and finding.column not in {None, *known}


def _advised(finding: Finding, mode: Mode, is_legal: bool, *, only_wire: bool) -> Finding:
    if finding.severity is not Severity.ERROR or rule_of(finding).about == "wire":
        return finding
    if is_legal:
        note = (
            "on the wire",
            f"compatible under {mode.value}, but it still hurts readers of the table",
        )
        finding = replace(finding, details=(*finding.details, note))
    return replace(finding, severity=Severity.WARNING) if only_wire else finding
