"""A contract against its official JSON Schema, as of the release that it declares."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dbt_contracts_gen.contracts.formats.advice import key_advice, likely, type_advice
from dbt_contracts_gen.contracts.formats.key_faults import key_faults
from dbt_contracts_gen.contracts.formats.keys import kind_at
from dbt_contracts_gen.contracts.releases import Release, as_of, declared_release
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.location import Location, Step
from dbt_contracts_gen.rules.lint.dbt_key_misplaced import DBT_KEY_MISPLACED
from dbt_contracts_gen.rules.lint.schema_violation import SCHEMA_VIOLATION
from dbt_contracts_gen.rules.lint.value_cut_short import VALUE_CUT_SHORT
from dbt_contracts_gen.yamlio.loading import written

_PACKAGES = {
    Standard.DCS: "datacontract_specification",
    Standard.ODCS: "open_data_contract_standard",
}
_READ_AS_CUSTOM = ("precision", "scale", "pii", "dialect")
_MISREAD = (DBT_KEY_MISPLACED.id, VALUE_CUT_SHORT.id)
_TYPE_WORDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "object": "a mapping",
    "array": "a list",
    "null": "empty",
}


def schema_findings(contract: Contract) -> list[Finding]:
    """As `generate` shows them. It would misread the file past some, so those are raised."""
    findings = file_faults(contract)
    for found in (*contract.remarks, *findings):
        if found.rule in _MISREAD and found.severity is Severity.ERROR:
            raise DcgError(found.message, found.help, found.location)
    return findings


def file_faults(contract: Contract) -> list[Finding]:
    """As `lint` reports them. Locations have no lines yet."""
    if contract.standard not in _PACKAGES:
        return []
    root, is_dcs = Location(contract.file), contract.standard is Standard.DCS
    keys = list(key_faults(contract.document, contract.standard.value, root, is_dcs=is_dcs))
    told = {one.location.path for one in keys if one.location and one.severity is Severity.ERROR}
    violations = dict.fromkeys(
        SCHEMA_VIOLATION.finding(message, fix, Location(contract.file, path, None if path else 1))
        for path, message, fix in _violations(contract)
        if path not in told
    )
    refused = {one.location for one in violations}
    return [*(one for one in keys if one.location not in refused), *violations]


@cache
def official_schema(standard: Standard) -> dict[str, Any]:
    # Importing the packages would load pydantic, which takes longer than all the rest.
    spec = find_spec(_PACKAGES[standard])
    folder = next(iter(spec.submodule_search_locations or ())) if spec else ""
    schema: dict[str, Any] = json.loads(Path(folder, "schema.json").read_bytes())
    return schema


@cache
def _validator(standard: Standard, release: Release) -> Any:
    import jsonschema_rs

    schema = as_of(release, standard, official_schema(standard))
    return jsonschema_rs.validator_for(schema, validate_formats=False)


@cache
def _known_keys(standard: Standard) -> frozenset[str]:
    def keys(schema: Any) -> Iterator[str]:
        if isinstance(schema, dict):
            yield from schema.get("properties", ())
        if isinstance(schema, dict | list):
            for part in schema.values() if isinstance(schema, dict) else schema:
                yield from keys(part)

    return frozenset(keys(official_schema(standard)))


def _violations(contract: Contract) -> Iterator[tuple[tuple[Step, ...], str, str]]:
    validator = _validator(contract.standard, declared_release(contract))
    # The trip through JSON turns our number types into the plain ones that the validator takes.
    document = json.loads(json.dumps(contract.document))
    if validator.is_valid(document):
        return
    errors = list(validator.iter_errors(document))
    failing = {tuple(e.instance_path[:n]) for e in errors for n in range(len(e.instance_path))}
    failing |= {tuple(e.instance_path) for e in errors if e.kind.name != "unevaluatedProperties"}
    known = _known_keys(contract.standard)
    root, is_dcs = contract.standard.value, contract.standard is Standard.DCS
    for error in errors:
        path, value = _follow(contract.document, error.instance_path)
        if _is_excused(error, path, value, contract):
            continue
        if error.kind.name in ("unevaluatedProperties", "additionalProperties"):
            for key in _truly_unexpected(error, errors, failing, known):
                fix = _home_of(key, value[key], kind_at(root, path), known, is_dcs=is_dcs)
                yield (*path, key), f"`{key}` is not allowed here", fix
        else:
            message, fix = _explain(error, path, value)
            is_type = path[-1:] in (("type",), ("logicalType",)) and error.kind.name == "enum"
            if is_type and kind_at(root, path[:-1]) in ("field", "property"):
                fix = type_advice(written(value), is_dcs=is_dcs) or fix
            yield path, message, fix


def _home_of(key: str, value: Any, kind: str, known: frozenset[str], *, is_dcs: bool) -> str:
    if key in _READ_AS_CUSTOM:
        return "move it to `customProperties`, where it is read too"
    if kind in ("", "server"):
        meant = None if key in known else likely(key, known)
        return f"did you mean `{meant}`?" if meant else "move it to `customProperties`"
    return key_advice(key, value, kind, is_dcs=is_dcs)


def _truly_unexpected(
    error: Any, errors: list[Any], failing: set[tuple[Step, ...]], known: frozenset[str]
) -> list[str]:
    """When one key fails, the validator calls its well-formed siblings and parents unexpected."""
    keys: list[str] = error.kind.unexpected
    if error.kind.name != "unevaluatedProperties":
        return keys
    twins = (e for e in errors if e.instance_path == error.instance_path)
    keys = min((e.kind.unexpected for e in twins if e.kind.name == error.kind.name), key=len)
    return [key for key in keys if key not in known or tuple(error.instance_path) not in failing]


def _follow(document: Any, steps: list[Step]) -> tuple[tuple[Step, ...], Any]:
    """The validator reports a key of digits as an index."""
    path: list[Step] = []
    for step in steps:
        path.append(str(step) if isinstance(document, Mapping) else step)
        document = document.get(path[-1]) if isinstance(document, Mapping) else document[step]
    return tuple(path), document


def _is_excused(error: Any, path: tuple[Step, ...], value: Any, contract: Contract) -> bool:
    if contract.standard is not Standard.ODCS:
        return False
    # The schema applies every type's rules at once to a property that has no logicalType.
    end = path.index("logicalTypeOptions") if "logicalTypeOptions" in path else len(path)
    holder = _follow(contract.document, list(path[:end]))[1]
    missing = error.kind.property if error.kind.name == "required" else None
    is_untyped = isinstance(holder, dict) and "logicalType" not in holder
    if is_untyped and (end < len(path) or missing == "map"):
        return True
    if declared_release(contract) >= (3, 1, 0):
        return False
    if path[-1:] in (("exclusiveMinimum",), ("exclusiveMaximum",)):
        return isinstance(value, bool)
    return "quality" in path and isinstance(value, dict) and "rule" in value


def _explain(error: Any, path: tuple[Step, ...], value: Any) -> tuple[str, str]:
    name = next((f"`{step}`" for step in reversed(path) if isinstance(step, str)), "the contract")
    subject = f"an item of {name}" if path and isinstance(path[-1], int) else name
    match error.kind.name:
        case "required":
            return f"{subject} has no `{error.kind.property}`", "add it"
        case "enum":
            options = sorted(map(str, error.kind.options))
            fix = suggest(written(value), options)
            if path[-1:] == ("metric",) and not likely(written(value), options):
                fix = f"count what must not happen, with one of: {', '.join(options)}"
            return f"`{written(value)}` is not a value that {subject} may have", fix
        case "type":
            expected = " or ".join(_TYPE_WORDS[word] for word in error.kind.types)
            if isinstance(value, bool) and name.startswith("`exclusiveM"):
                bound = name.replace("exclusiveM", "m")
                fix = f"move the number from {bound} to it" if value else "remove it"
                return f"{subject} must be {expected}", fix
            quotable = "string" in error.kind.types and not isinstance(value, dict | list | None)
            return f"{subject} must be {expected}", "put it in quotes" if quotable else "correct it"
        case "oneOf" | "anyOf" | "not":
            return f"{subject} has none of the forms that the standard allows", _SEE_STANDARD
        case _:
            return f"{subject}: {error.message[:200]}", _SEE_STANDARD


_SEE_STANDARD = "compare it with the standard's reference"
