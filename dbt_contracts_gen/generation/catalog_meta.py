"""The `meta` keys that DataHub and OpenMetadata read from a dbt manifest."""

import re
from collections.abc import Sequence
from typing import Any

from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.interface import Column, Interface


def model_meta(catalogs: Sequence[str], contract: Contract, table: Interface) -> dict[str, Any]:
    if not catalogs:
        return {}
    owner = table.owner and (table.owner.name or table.owner.email)
    facts = _facts(contract, table)
    meta: dict[str, Any] = {}
    if "datahub" in catalogs:
        # DataHub shows each plain key as a property. Its dbt source has no deprecation but a tag.
        is_deprecated = table.deprecation_date or contract.status == "deprecated"
        flags = {
            "data-contract": True,
            "pii": any(column.holds_pii for column in table.columns),
            "deprecated": is_deprecated,
        }
        tags = [tag for tag, applies in flags.items() if applies]
        owners = [f"urn:li:corpGroup:{_urn_safe(owner)}"] if owner else None
        domain = contract.domain and _urn_safe(contract.domain)
        meta |= facts | {"datahub": _present(owners=owners, tags=tags, domain=domain)}
    if "openmetadata" in catalogs:
        properties = {_camel_case(key): value for key, value in facts.items()}
        meta["openmetadata"] = _present(
            owner=owner, domain=contract.domain, customProperties=properties
        )
    return meta


def column_meta(catalogs: Sequence[str], column: Column) -> dict[str, Any]:
    if "openmetadata" in catalogs and column.holds_pii:
        return {"openmetadata": {"tags": ["PII.Sensitive"]}}
    return {}


def column_tags(catalogs: Sequence[str], column: Column) -> Sequence[str]:
    """DataHub reads a column's `meta` only if its recipe maps some, and its tags always."""
    if "datahub" not in catalogs:
        return column.tags
    flags = {"pii": column.holds_pii, "deprecated": column.deprecated}
    tags = [*column.tags, *(tag for tag, applies in flags.items() if applies)]
    tags += [_urn_safe(column.classification)] if column.classification else []
    return list(dict.fromkeys(tags))


def _facts(contract: Contract, table: Interface) -> dict[str, str]:
    levels = (level for level in contract.service_levels if level.model in (None, table.name))
    return _present(
        contract_id=contract.id,
        contract_version=contract.version,
        contract_status=contract.status,
        deprecation_date=table.deprecation_date and table.deprecation_date.isoformat(),
        **{f"sla_{level.name}": level.text for level in levels},
    )


def _urn_safe(name: str) -> str:
    return re.sub(r"[\s,()]+", "-", name).strip("-")


def _camel_case(key: str) -> str:
    return re.sub(r"_(.)", lambda letter: letter[1].upper(), key)


def _present(**entries: Any) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}
