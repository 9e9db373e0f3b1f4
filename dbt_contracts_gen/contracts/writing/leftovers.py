"""What a contract's file says and our model has no field for, so that a conversion keeps it."""

from collections.abc import Iterable
from typing import Any

from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.odcs_properties import Custom
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.writing.exported import Data
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.location import Location

_LIMITS = (
    "minLength maxLength minItems maxItems pattern minimum maximum exclusiveMinimum"
    " exclusiveMaximum multipleOf uniqueItems minProperties maxProperties"
)
_FIELD = "description required unique primaryKey enum pii classification tags deprecated quality"
_EXTENSION = "dbt portableType limits physicalType"
# The keys that the readers take into the model, by standard and by place.
_READ = {
    (Standard.DCS, "contract"): "dataContractSpecification id info servers terms models"
    " definitions servicelevels tags domain quality dbt",
    (Standard.DCS, "info"): "title version status description owner contact domain",
    (Standard.DCS, "contact"): "name email url",
    (Standard.DCS, "terms"): "usage limitations billing policies noticePeriod",
    (Standard.DCS, "model"): "description type fields primaryKey quality tags physicalName"
    " $ref dbt",
    (Standard.DCS, "field"): f"{_FIELD} {_LIMITS} {_EXTENSION} type fields items keys values"
    " primary references $ref",
    (Standard.ODCS, "contract"): "apiVersion kind id name version status domain tags servers"
    " schema slaProperties slaDefaultElement description dbt billing policies noticePeriod owner",
    (Standard.ODCS, "description"): "purpose usage limitations",
    (Standard.ODCS, "model"): "name physicalName logicalType physicalType description tags"
    " properties quality relationships dbt",
    (Standard.ODCS, "field"): f"{_FIELD} {_EXTENSION} name physicalName logicalType properties"
    " logicalTypeOptions items map relationships primaryKeyPosition isNullable isUnique",
    (Standard.ODCS, "options"): f"{_LIMITS} required enum timezone defaultTimezone",
}
_CHECK_DETAILS = ("dimension", "businessImpact", "method", "schedule", "scheduler", "tags")


class Leftovers:
    """Without `documents`, or for a contract that no such file made, there are none."""

    def __init__(self, contract: Contract, documents: Documents | None) -> None:
        self.notes: list[str] = []
        self._contract = contract
        self._documents = documents if contract.standard in (Standard.DCS, Standard.ODCS) else None
        if self._documents:
            self._documents.add(contract.file, contract.document)

    def written_at(self, at: Location | None) -> Data:
        """The mapping there, with definitions and custom properties spread into it."""
        if at is None or self._documents is None:
            return {}
        value: Any = self._documents.load(at.file, Location("")).data
        for step in at.path:
            in_list = isinstance(value, list) and isinstance(step, int)
            value = value[step] if in_list else isinstance(value, dict) and value.get(step)
        if not isinstance(value, dict):
            return {}
        node = ContractNode(value, at)
        if self._contract.standard is Standard.DCS:
            node, holder = self._documents.resolve(node), "config"
            extension = node.optional(holder).data
        else:
            holder, extension = "customProperties", Custom(node).data
        return extension | {key: item for key, item in node.data.items() if key != holder}

    def of(self, place: str, at: Location | None, *, used: Iterable[str] = ()) -> Data:
        read = _READ.get((self._contract.standard, place))
        skipped = {*(read or "").split(), *used}
        written = self.written_at(at) if read else {}
        return {key: item for key, item in written.items() if key not in skipped}

    def of_contract(self, place: str, *path: str) -> Data:
        return self.of(place, Location(self._contract.file, path))

    def of_check(self, at: Location | None) -> Data:
        written = self.written_at(at) if at and "quality" in at.path[-2:] else {}
        return {key: written[key] for key in _CHECK_DETAILS if key in written}

    def keep(self, subject: str, entries: Data, home: str) -> Data:
        if entries:
            names = ", ".join(f"`{key}`" for key in entries)
            self.notes.append(f"{subject}: no equivalent for {names}; kept in `{home}`")
        return entries
