"""A contract against its official JSON Schema, and the near-miss keys that the schema allows.

The standards' packages ship only their newest schema, so what an older release allowed and the
newest does not is excused here.
"""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dbt_contracts_gen.contracts.formats.near_misses import near_misses
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import closest, suggest
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.location import Location, Step
from dbt_contracts_gen.rules.lint.near_miss_key import NEAR_MISS_KEY
from dbt_contracts_gen.rules.lint.schema_violation import SCHEMA_VIOLATION
from dbt_contracts_gen.yamlio.loading import written

_PACKAGES = {
    Standard.DCS: "datacontract_specification",
    Standard.ODCS: "open_data_contract_standard",
}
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
    """Errors, as `lint` reports them. Locations have no lines yet."""
    if contract.standard not in _PACKAGES:
        return []
    misspelt = {
        path: NEAR_MISS_KEY.finding(
            f"`{path[-1]}` is not a key of the standard, so it has no effect",
            f"did you mean `{meant}`?",
            Location(contract.file, path),
        )
        for path, meant in near_misses(contract)
    }
    violations = dict.fromkeys(
        SCHEMA_VIOLATION.finding(
            message,
            fix,
            Location(contract.file, path, None if path else 1),
        )
        for path, message, fix in _violations(contract)
        if path not in misspelt
    )
    return [*misspelt.values(), *violations]


@cache
def official_schema(standard: Standard) -> dict[str, Any]:
    # Importing the packages would load pydantic, which takes longer than all the rest.
    spec = find_spec(_PACKAGES[standard])
    folder = next(iter(spec.submodule_search_locations or ())) if spec else ""
    schema: dict[str, Any] = json.loads(Path(folder, "schema.json").read_bytes())
    return schema


@cache
def _validator(standard: Standard) -> Any:
    import jsonschema_rs

    return jsonschema_rs.validator_for(official_schema(standard), validate_formats=False)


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
    validator = _validator(contract.standard)
    # The trip through JSON turns our number types into the plain ones that the validator takes.
    document = json.loads(json.dumps(contract.document))
    if validator.is_valid(document):
        return
    errors = list(validator.iter_errors(document))
    failing = {tuple(e.instance_path[:n]) for e in errors for n in range(len(e.instance_path))}
    failing |= {tuple(e.instance_path) for e in errors if e.kind.name != "unevaluatedProperties"}
    known = _known_keys(contract.standard)
    for error in errors:
        path, value = _follow(contract.document, error.instance_path)
        if _is_excused(error, path, value, contract):
            continue
        if error.kind.name in ("unevaluatedProperties", "additionalProperties"):
            for key in _truly_unexpected(error, errors, failing, known):
                meant = None if key in known else closest(key, known, cutoff=0.8)
                fix = f"did you mean `{meant}`?" if meant else "move it to `customProperties`"
                yield (*path, key), f"`{key}` is not allowed here", fix
        else:
            yield path, *_explain(error, path, value)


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


def _is_old(contract: Contract) -> bool:
    return str(contract.document.get("apiVersion")).startswith("v3.0")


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
    if not _is_old(contract):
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
            fix = suggest(written(value), map(str, error.kind.options))
            return f"`{written(value)}` is not a value that {subject} may have", fix
        case "type":
            expected = " or ".join(_TYPE_WORDS[word] for word in error.kind.types)
            quotable = "string" in error.kind.types and not isinstance(value, dict | list | None)
            return f"{subject} must be {expected}", "put it in quotes" if quotable else "correct it"
        case "oneOf" | "anyOf" | "not":
            return f"{subject} has none of the forms that the standard allows", _SEE_STANDARD
        case _:
            return f"{subject}: {error.message[:200]}", _SEE_STANDARD


_SEE_STANDARD = "compare it with the standard's reference"
