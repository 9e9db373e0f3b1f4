"""A block of SodaCL, check by check."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from dbt_contracts_gen.contracts.formats.engines.counting import NONE_AT_ALL, enclosed
from dbt_contracts_gen.contracts.formats.engines.parts import (
    Faulty,
    Meaning,
    Part,
    Place,
    Untestable,
)
from dbt_contracts_gen.contracts.formats.engines.soda_contracts import as_sodacl
from dbt_contracts_gen.contracts.formats.engines.soda_metrics import SodaMetric, refuse_options
from dbt_contracts_gen.contracts.formats.engines.soda_thresholds import conditions, threshold_of
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.durations import parse_duration
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.yamlio.data import as_mapping

_SECTION = re.compile(r"checks$|(checks for|configurations for|filter|for each) ")
_METRIC = re.compile(r"(\w+)(?:\((.*?)\))? ?((?:[<>=!]|between |not between ).*)?")
_REFERENCE = re.compile(r"values in \(?(.+?)\)? must exist in ([^ (]+) ?\(?(.+?)\)?")
_DESCRIPTIVE = ("name", "identity", "attributes", "samples", "collect failed rows")


def soda_parts(body: Any, place: Place) -> Iterator[Part]:
    if isinstance(body, dict) and any(map(_SECTION.match, body)):
        for header, checks in body.items():
            yield from _section(header, checks, body, place)
    else:
        yield from (place.part(one, _check) for one in (body if isinstance(body, list) else [body]))


def _section(header: str, checks: Any, body: Mapping[str, Any], place: Place) -> Iterator[Part]:
    if header.startswith(("filter ", "configurations for ")):
        return  # they promise nothing, and the checks that they affect say so
    name = header.removeprefix("checks for ").strip()
    is_own = header == "checks" or re.fullmatch(r"\$?\{(model|table|object)\}", name)
    table = place.table if is_own else place.table_named(name.partition(" [")[0])
    obstacle: Untestable | None = None
    if not (header.startswith("checks") and isinstance(checks, list)):
        yield Part(place.table, f"{header}: {checks}", obstacle=Untestable("we do not read it"))
        return
    if table is None:
        obstacle = Faulty(f"the contract has no table `{name}`")
    elif name.endswith("]") and " [" in name:
        obstacle = Untestable("we do not apply Soda's dataset filters")
    there = replace(place, table=table or place.table)
    for check in checks:
        part = there.part(check, _check)
        is_configured = re.search(r"(missing|invalid)_|(min|max|avg|sum)\w*\(", part.text)
        if obstacle:
            yield Part(part.table, f"{header}: {part.text}", obstacle=obstacle)
        elif is_configured and f"configurations for {name}" in body:
            yield Part(
                part.table, part.text, obstacle=Untestable("we do not apply `configurations`")
            )
        else:
            yield part


def _check(place: Place, check: Any) -> Iterator[Meaning]:
    if isinstance(check, dict) and "type" in check:
        check = as_sodacl(check, place.own_column())
    if isinstance(check, str):
        check = {check: None}
    if not isinstance(check, dict) or len(check) != 1:
        raise Untestable("we do not read this form of check")
    ((line, options),) = check.items()
    if options is not None and not isinstance(options, dict):
        raise Untestable("we do not read this form of check")
    name = str(options["name"]) if options and options.get("name") else None
    config = {
        k: v
        for k, v in as_mapping(options).items()
        if not k.startswith(_DESCRIPTIVE) or k.endswith((" query", " expression"))
    }
    for guarantee, kind in _guarantees(place, " ".join(line.split()), config):
        yield Meaning(guarantee, kind == "warn", name)


def _guarantees(
    place: Place, line: str, config: dict[str, Any]
) -> Iterator[tuple[p.Guarantee, str]]:
    """Each with the kind of its condition."""
    options = {key: value for key, value in config.items() if key not in ("fail", "warn")}
    if line == "failed rows":
        yield from _failed_rows(config)
    elif line == "schema":
        _require_contracts_own(place, config)
    elif found := _REFERENCE.fullmatch(line):
        refuse_options(config)
        yield place.reference(_listed(found[1]), found[2], _listed(found[3])), "pass"
    elif not (found := _METRIC.fullmatch(line)):
        raise Untestable("we do not test this kind of check")
    elif found[1] == "freshness":
        refuse_options(options)
        # A cast only helps Soda to read the column.
        column = place.column(re.sub(r"::\w+$", "", found[2] or "")).name
        for kind, text in conditions(found[3] or "", config):
            age = re.fullmatch(rf"{'<' if kind == 'pass' else '>'}=? ?((?:\d+[dhm])+)", text)
            if not (age and (duration := parse_duration(age[1]))):
                raise Faulty(f"`{text}` is no limit on an age")
            yield p.Freshness(column, duration), kind
    else:
        metric = SodaMetric(place, found[1], _listed(found[2] or ""), options)
        for kind, text in conditions(found[3] or "", config):
            yield from ((one, kind) for one in metric.held_to(threshold_of(kind, text)))


def _failed_rows(config: dict[str, Any]) -> Iterator[tuple[p.Guarantee, str]]:
    refuse_options(config, "fail condition", "fail query", "fail", "warn")
    condition, query = (str(config.get(f"fail {k}") or "").strip() for k in ("condition", "query"))
    if bool(condition) == bool(query):
        raise Faulty("it needs either a `fail condition` or a `fail query`")
    rows = (
        f"{{model}} where {condition}"
        if condition
        else f"{enclosed(query.rstrip('; '))} as dcg_failed"
    )
    if config.keys() & {"fail", "warn"}:
        for kind, text in conditions("", config):
            yield p.SqlCheck(f"select count(*) from {rows}", threshold_of(kind, text)), kind
    elif condition:
        yield p.RowRule(f"not {enclosed(condition)}"), "pass"
    else:
        yield p.SqlCheck(f"select count(*) from {rows}", NONE_AT_ALL), "pass"


def _require_contracts_own(place: Place, config: dict[str, Any]) -> None:
    """dbt already holds the table to the contract's columns, so asking for those adds nothing."""
    refuse_options(config, "fail", "warn")
    for alert in map(as_mapping, config.values()):
        refuse_options(alert, "when required column missing")
        names = alert.get("when required column missing")
        if not (isinstance(names, list) and place.table.keys.enforce):
            raise Untestable("only an enforced contract holds a table to its columns")
        for name in names:
            place.column(str(name))


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
