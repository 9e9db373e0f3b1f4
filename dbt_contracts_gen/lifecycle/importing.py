"""Contracts from the models that a dbt project already has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_interfaces import interface_of
from dbt_contracts_gen.dbt_project.manifest_nodes import ManifestNode, mapping
from dbt_contracts_gen.lifecycle.computed_tests import computed_tests
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.dbt_promise import DbtPromise
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.interface import Column, Interface, Owner
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import Kind
from dbt_contracts_gen.model.wording import counted, listed
from dbt_contracts_gen.project.project import Project

_MAKE_CATALOG = "build it and run `dbt docs generate`, or pass --catalog"


@dataclass(frozen=True)
class Importer:
    project: Project
    manifest: Manifest
    catalog: Mapping[str, Mapping[str, str]]  # each table's column types, by unique id
    notes: list[str] = field(default_factory=list)
    listed_whole: set[str] = field(
        default_factory=set
    )  # ids whose YAML is known to list every column

    def choose(self, names: Sequence[str], *, everything: bool) -> list[str]:
        """By default, the models that others read: the public ones and those of an exposure."""
        models = self.manifest.models
        for name in names:
            if name not in models:
                raise DcgError(f"the project has no model `{name}`", suggest(name, models))
        if names or everything:
            return list(dict.fromkeys(names)) or sorted(models)
        if not (chosen := self.published()):
            fix = "name the models that other teams read, or pass --all"
            raise DcgError("no model is public or read by an exposure", fix)
        return chosen

    def published(self) -> list[str]:
        exposed = {key for exposure in self.manifest.exposures.values() for key in exposure.parents}
        return [
            name
            for name, nodes in sorted(self.manifest.models.items())
            if any(node.access == "public" or node.unique_id in exposed for node in nodes)
        ]

    def contracts(self, name: str) -> Iterator[Contract]:
        """One for each version."""
        for node in self.manifest.models[name]:
            table = interface_of(self.manifest, node)
            varying = computed_tests(self.project, self.manifest, node)
            if varying:
                promises = tuple(one for one in table.promises if one.name not in varying)
                table = replace(table, promises=promises)
                self.notes.append(
                    f"{table.label}: Jinja decides how strict {listed(sorted(varying))} is, "
                    "so that is no promise; it keeps running from your YAML"
                )
            if reason := obstacle(node):
                self.notes.append(f"{table.label}: skipped, because {reason}")
                continue
            is_old = table.deprecation_date and table.version != table.latest_version
            yield Contract(
                id=name,
                version=f"{table.version or 1}.0.0",
                file="",
                standard=Standard.ODCS,
                interfaces=(self._interface(node, table),),
                title=name,
                status="deprecated" if is_old else "active",
                owner=self._owner(node),
            )

    def _interface(self, node: ManifestNode, table: Interface) -> Interface:
        stored = self.catalog.get(node.unique_id)
        columns = self._columns(table, stored or {})
        if untyped := [column.name for column in columns if column.type is None]:
            cause = f"the type of {table.label}.{untyped[0]} is in neither its YAML nor a catalog"
            raise DcgError(cause, _MAKE_CATALOG, table.location)
        if not columns:
            cause = f"the columns of {table.label} are in neither its YAML nor a catalog"
            raise DcgError(cause, _MAKE_CATALOG, table.location)
        is_whole = table.enforced or bool(stored) or node.unique_id in self.listed_whole
        if not is_whole:
            self.notes.append(
                f"{table.label}: `enforce` is off, since its YAML may not list every column; "
                f"to turn it on, {_MAKE_CATALOG}"
            )
        return Interface(
            name=table.name,
            # dbt forgets that a model is a time spine once it has versions.
            version=table.version or (None if mapping(node.time_spine) else "1"),
            columns=columns,
            promises=self._promises(
                table, {column.name.lower(): column.name for column in columns}
            ),
            description=table.description,
            materialized="view" if table.materialized == "view" else None,
            enforced=is_whole,
            access=None if table.access == "public" else table.access,
            deprecation_date=table.deprecation_date,
        )

    def _columns(self, table: Interface, stored: Mapping[str, str]) -> tuple[Column, ...]:
        """What dbt enforces; else what the warehouse holds, with what the YAML says about it."""
        types = {name.lower(): text for name, text in stored.items()}
        described = {column.name.lower(): column for column in table.columns}
        columns = table.columns
        if stored and not table.enforced:
            fields = {name for name in stored if "." in name and name.split(".")[0] in stored}
            names = (name for name in stored if name not in fields)  # BigQuery lists them too
            columns = tuple(
                described.get(n.lower()) or Column(self._typed_name(n), None) for n in names
            )
            for name in described.keys() - types.keys():
                self.notes.append(f"{table.label}.{name}: left out: the table has no such column")
        return tuple(self._with_type(c, types.get(c.name.lower()), table.enforced) for c in columns)

    def _with_type(self, column: Column, stored: str | None, enforced: bool) -> Column:
        declared = column.type
        is_vague = declared is None or (declared.kind is Kind.DECIMAL and not declared.precision)
        column = replace(column, location=None)
        if stored is None or (enforced and not is_vague):
            return column
        meaning = parse_type(stored, self.manifest.adapter)
        keys = replace(column.keys, data_type=stored) if meaning.kind is Kind.OTHER else column.keys
        return replace(column, type=meaning, written_type=stored, children=(), keys=keys)

    def _typed_name(self, stored: str) -> str:
        """As a query would type it, on a warehouse that stores plain names in upper case."""
        adapter = find_adapter(self.manifest.adapter or "")
        is_folded = adapter and adapter.fold("a") == "A" and stored.isupper()
        return stored.lower() if is_folded else stored

    def _promises(self, table: Interface, names: dict[str, str]) -> tuple[p.Promise, ...]:
        kept: dict[p.Guarantee, p.Promise] = {}
        left = 0
        for promise in table.promises:
            guarantee = promise.guarantee
            is_known = all(path[0].lower() in names for path in p.columns_of(guarantee))
            if not is_known or not _fits_a_contract(promise):
                left += 1
            elif guarantee not in kept or promise.tier is p.Tier.ERROR:
                kept[guarantee] = p.Promise(guarantee, promise.tier)
        if left:
            self.notes.append(
                f"{table.label}: a contract cannot express {counted(left, 'dbt test')}; "
                "such tests keep running from your YAML"
            )
        return tuple(kept.values())

    def _owner(self, node: ManifestNode) -> Owner | None:
        owner = self.manifest.owner_of(node)
        return owner and replace(owner, name=owner.name or node.group or owner.email)


def obstacle(node: ManifestNode) -> str | None:
    if node.data_contract is not None:
        return "it has a contract"
    if not node.enabled or node.settings.materialized == "ephemeral":
        return "dbt builds no table for it"
    return (
        None if (node.v or "1").isdecimal() else "a contract's major version must be a whole number"
    )


def _fits_a_contract(promise: p.Promise) -> bool:
    guarantee = promise.guarantee
    is_lenient = promise.where or (isinstance(promise, DbtPromise) and promise.tolerance)
    is_to_source = isinstance(guarantee, p.Reference) and "." in guarantee.to_model
    return not (is_lenient or is_to_source or isinstance(guarantee, p.Opaque))
