"""The parts of dbt's manifest that we read.

A `Raw` field stays as bytes until someone needs it, so comparing two nodes decodes next to nothing.
"""

from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct, field

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.semver import dbt_version
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.yamlio.data import as_mapping, texts_in

T = TypeVar("T")
NULL = Raw(b"null")
Version = str | int | float | None


class Switch(Struct, frozen=True, gc=False):
    enforced: bool | None = None
    enabled: bool | None = None


class Config(Struct, frozen=True, gc=False):
    enabled: bool | None = True
    materialized: str | None = None
    alias: str | None = None
    schema: str | None = None
    database: str | None = None
    access: str | None = None
    contract: Switch | None = None
    latest_version_pointer: Switch | bool | None = None
    grants: Raw = NULL
    meta: Raw = NULL
    severity: str | None = None
    where: str | None = None
    limit: int | None = None
    error_if: str | None = None
    fail_calc: str | None = None
    group: str | None = None
    pre_hook: Raw = field(default=NULL, name="pre-hook")
    post_hook: Raw = field(default=NULL, name="post-hook")
    # These decide which rows a table keeps from one run to the next.
    unique_key: Raw = NULL
    incremental_strategy: Raw = NULL
    incremental_predicates: Raw = NULL
    merge_update_columns: Raw = NULL
    merge_exclude_columns: Raw = NULL
    partition_by: Raw = NULL
    partitions: Raw = NULL
    event_time: Raw = NULL
    begin: Raw = NULL
    lookback: Raw = NULL
    strategy: Raw = NULL
    updated_at: Raw = NULL
    check_cols: Raw = NULL
    hard_deletes: Raw = NULL
    invalidate_hard_deletes: Raw = NULL
    dbt_valid_to_current: Raw = NULL
    snapshot_meta_column_names: Raw = NULL
    # And these what the text of a model, a seed or a source means.
    external_location: Raw = NULL
    sql_header: Raw = NULL
    column_types: Raw = NULL
    delimiter: Raw = NULL
    quote_columns: Raw = NULL


class DependsOn(Struct, frozen=True, gc=False):
    nodes: tuple[str, ...] | None = ()


class ManifestNode(Struct, frozen=True, gc=False):
    """A model, seed, snapshot, test, source, exposure, group or definition of a metric."""

    unique_id: str
    name: str
    resource_type: str = ""
    package_name: str = ""
    original_file_path: str = ""
    patch_path: str | None = None
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    relation_name: str | None = None
    config: Config | None = None
    unrendered_config: Raw = NULL
    raw_code: Raw = NULL
    description: Raw = NULL
    raw_tags: Raw = field(default=NULL, name="tags")
    meta: Raw = NULL
    columns: Raw = NULL
    constraints: Raw = NULL
    contract: Switch | bool | None = None
    access: str | None = None
    group: str | None = None
    version: Version = None
    latest_version: Version = None
    deprecation_date: str | None = None
    refs: Raw = NULL
    depends_on: DependsOn | None = None
    attached_node: str | None = None
    column_name: str | None = None
    test_metadata: Raw = NULL
    source_name: str | None = None
    freshness: Raw = NULL
    loaded_at_field: str | None = None
    identifier: str | None = None
    language: str | None = None
    compiled_code: Raw = NULL
    owner: Raw = NULL
    time_spine: Raw = NULL
    checksum: Raw = NULL
    source_meta: Raw = NULL
    external: Raw = NULL

    @property
    def label(self) -> str:
        return str(ModelVersion(self.name, self.v))

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(texts_in(msgspec.json.decode(self.raw_tags)))

    @property
    def all_meta(self) -> dict[str, Any]:
        return mapping(self.meta) | mapping(self.settings.meta)

    @property
    def settings(self) -> Config:
        return self.config or Config()

    @property
    def v(self) -> str | None:
        return dbt_version(self.version)

    @property
    def enabled(self) -> bool:
        return self.settings.enabled is not False

    @property
    def enforced(self) -> bool:
        switch = self.settings.contract or self.contract
        return bool(switch.enforced if isinstance(switch, Switch) else switch)

    @property
    def is_guarded(self) -> bool:
        """It is built, and has an enforced dbt contract or a data contract."""
        built = self.enabled and self.settings.materialized != "ephemeral"
        return built and (self.enforced or self.data_contract is not None)

    @property
    def data_contract(self) -> dict[str, Any] | None:
        for raw in (self.settings.meta, self.meta):
            found = mapping(raw).get("data_contract")
            if isinstance(found, dict):
                return found
        return None

    @property
    def parents(self) -> tuple[str, ...]:
        return (self.depends_on and self.depends_on.nodes) or ()

    @property
    def file(self) -> str:
        return self.original_file_path.replace("\\", "/")

    @property
    def properties_file(self) -> str | None:
        return self.patch_path and self.patch_path.split("://")[-1].replace("\\", "/")


class Constraint(Struct, frozen=True):
    type: str
    expression: str | None = None
    columns: tuple[str, ...] | None = None
    to: str | None = None
    to_columns: tuple[str, ...] | None = None


class ColumnInfo(Struct, frozen=True):
    name: str
    data_type: str | None = None
    description: str | None = None
    quote: bool | None = None
    constraints: tuple[Constraint, ...] | None = None
    meta: dict[str, Any] | None = None
    config: dict[str, Any] | None = None
    tags: tuple[str, ...] | None = None

    @property
    def all_meta(self) -> dict[str, Any]:
        return (self.meta or {}) | as_mapping((self.config or {}).get("meta"))

    @property
    def has_tags(self) -> bool:
        return bool(self.tags or (self.config or {}).get("tags"))

    @property
    def classification(self) -> str | None:
        written = self.all_meta.get("classification")
        return None if written is None else str(written)

    @property
    def pii(self) -> bool | None:
        """Whether it holds personal data. None when nobody has said."""
        meta = self.all_meta
        for key in ("pii", "contains_pii"):
            if meta.get(key) is not None:
                return str(meta[key]).lower() not in ("false", "no", "0", "")
        labels = texts_in([self.tags, (self.config or {}).get("tags"), self.classification])
        return any(label.lower() in ("pii", "phi") for label in labels) or None


class GenericTest(Struct, frozen=True):
    name: str
    namespace: str | None = None
    kwargs: dict[str, Any] | None = None


class ManifestRef(Struct, frozen=True):
    name: str
    version: Version = None


def decoded(raw: Raw, shape: Any, fallback: T) -> T:
    try:
        value: T | None = msgspec.json.decode(raw, type=shape | None)
    except msgspec.DecodeError as error:
        cause = f"the manifest is not as dbt writes it: {error}"
        raise DcgError(cause, "make it again with `dbt parse`") from None
    return fallback if value is None else value


def mapping(raw: Raw) -> dict[str, Any]:
    return as_mapping(msgspec.json.decode(raw))


def columns_in(node: ManifestNode) -> list[ColumnInfo]:
    none: dict[str, ColumnInfo] = {}
    return list(decoded(node.columns, dict[str, ColumnInfo], none).values())


def refs_in(node: ManifestNode) -> list[ManifestRef]:
    """Before schema v9 a ref is a list, and has no version."""
    none: list[ManifestRef | list[str]] = []
    refs = decoded(node.refs, list[ManifestRef | list[str]], none)
    return [ref if isinstance(ref, ManifestRef) else ManifestRef(ref[-1]) for ref in refs if ref]
