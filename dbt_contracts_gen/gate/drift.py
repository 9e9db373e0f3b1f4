"""Where a manifest is not what `dcg generate` makes of the contracts."""

import re
from collections.abc import Collection, Iterator, Sequence

from dbt_contracts_gen.compare import changes as c
from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost, ValuesChanged
from dbt_contracts_gen.compare.interfaces import diff_shape
from dbt_contracts_gen.dbt_project.entry_manifest import manifest_of_entries
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_interfaces import interface_of
from dbt_contracts_gen.dbt_project.manifest_nodes import ManifestNode
from dbt_contracts_gen.dbt_project.manifest_pair import ManifestPair
from dbt_contracts_gen.gate.contracts import Contracts
from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.lowering import lower
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.project import ExistingModel, ModelFile, ProjectFacts
from dbt_contracts_gen.model.promises import dotted
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import dbt_version
from dbt_contracts_gen.project.branches import Branches
from dbt_contracts_gen.system.files import stem_of

_DECLARED = (c.Fact.UNIT, c.Fact.TIME_ZONE, c.Fact.PII, c.Fact.CLASSIFICATION)


def drift_of(branches: Branches, contracts: Contracts, pair: ManifestPair) -> Iterator[c.Drifted]:
    """Of the models whose contract or whose dbt definition the change touches."""
    touched = pair.changed | pair.changed_sources | contracts.changed_models
    if branches.base is None:
        touched |= {i.name for contract in contracts.after for i in contract.interfaces}
    models = [i for contract in contracts.after for i in contract.interfaces if i.name in touched]
    if not models or not pair.head.adapter:
        return
    actual = pair.head
    lowered = lower(
        _needed_for(touched, contracts.after),
        _facts(actual),
        Target(pair.head.adapter),
        branches.head.settings.generate,
    )
    entries = ((m.entry, m.source) for m in lowered.models if m.entry["name"] in touched)
    expected = manifest_of_entries(entries, actual.project, actual.adapter)
    for model in models:
        wanted, found = _node(expected, model), _node(actual, model)
        if wanted is None:
            continue
        if found is None or not found.enabled:
            differences = ["dbt has no such table, or it is disabled"]
        else:
            shapes = interface_of(expected, wanted), interface_of(actual, found)
            differences = [
                *_settings(wanted, found, *shapes),
                *_address(model, wanted, found),
                *_shape(*shapes, actual.adapter),
            ]
        if differences:
            yield c.Drifted(model=model, at=model.location, differences=tuple(differences))


def _needed_for(names: Collection[str], contracts: Sequence[Contract]) -> list[Contract]:
    """The contracts of these models, and of every model that their promises mention."""
    owners: dict[str, list[Contract]] = {}
    for contract in contracts:
        for model in contract.interfaces:
            for name in filter(None, {model.name, model.logical_name, model.alias}):
                owners.setdefault(name.lower(), []).append(contract)
    needed: dict[str, Contract] = {}
    waiting = [name.lower() for name in names]
    while waiting:
        for contract in owners.pop(waiting.pop(), ()):
            needed[contract.file] = contract
            for model in contract.interfaces:
                guarantees = (promise.guarantee for promise in model.promises)
                texts = (getattr(g, "to_model", "") or getattr(g, "query", "") for g in guarantees)
                waiting += re.findall(r"\w+", " ".join((model.name, *texts)).lower())
    return [contract for contract in contracts if contract.file in needed]


def _facts(manifest: Manifest) -> ProjectFacts:
    def file_of(node: ManifestNode) -> ModelFile:
        return ModelFile(stem_of(node.file), node.file, node.settings.materialized)

    models = {
        name: ExistingModel(
            files={node.v: file_of(node) for node in family},
            tables={node.v: node.alias or name for node in family if node.v},
            latest_version=dbt_version(family[0].latest_version),
        )
        for name, family in manifest.models.items()
    }
    files = {file.stem: file for model in models.values() for file in model.files.values()}
    others = (n.name for n in manifest.nodes.values() if n.resource_type in ("seed", "snapshot"))
    return ProjectFacts(models, files, frozenset(others))


def _node(manifest: Manifest, model: Interface) -> ManifestNode | None:
    candidates: Sequence[ManifestNode] = manifest.models.get(model.name, ())
    if model.role.value != "model":
        source = getattr(model.keys.source, "name", model.keys.source)
        tables = (node for node in manifest.sources.values() if node.name == model.name)
        return next((node for node in tables if source in (None, node.source_name)), None)
    return next((node for node in candidates if node.v == model.version), None)


def _settings(
    wanted: ManifestNode, found: ManifestNode, expected: Interface, actual: Interface
) -> Iterator[str]:
    versions = [(node.data_contract or {}).get("version") for node in (wanted, found)]
    facts: list[tuple[str, object, object]] = [
        ("the contract's version", str(versions[0]), str(versions[1])),
        ("enforcement", "on" if expected.enforced else "off", "on" if actual.enforced else "off"),
        ("the deprecation date", expected.deprecation_date, actual.deprecation_date),
        ("the latest version", expected.latest_version, actual.latest_version),
    ]
    for name, should, does in facts:
        if should != does:
            yield f"{name} is {does or 'not set'} in dbt, and {should or 'not set'} in the contract"


def _address(model: Interface, wanted: ManifestNode, found: ManifestNode) -> Iterator[str]:
    """What the contract leaves open is the project's to choose."""
    alias = wanted.settings.alias
    if model.alias and alias and alias not in (found.alias, found.settings.alias):
        yield f"the table is {found.alias} in dbt, and {alias} in the contract"
    access = wanted.settings.access
    if model.access and access and access != found.access:
        yield f"the access is {found.access} in dbt, and {access} in the contract"


def _shape(expected: Interface, actual: Interface, adapter: str | None) -> Iterator[str]:
    for change in diff_shape(expected, actual, adapter):
        column = dotted(change.column)
        match change:
            case c.ColumnRemoved():
                yield f"dbt has no column {column}"
            case c.ColumnAdded() if expected.enforced:
                yield f"the contract has no column {column}"
            case c.TypeChanged():
                yield f"{column} is {change.after} in dbt, and {change.before} in the contract"
            case GuaranteeLost():
                yield f"dbt does not hold to it that {change.before}"
            case ValuesChanged() if change.added:
                yield f"dbt allows other values in {column}"
            case c.FactChanged() if change.fact in _DECLARED and change.before:
                yield f"the {change.fact.value} of {column} is not {change.before} in dbt"
            case c.DeprecationChanged():
                yield f"{column} has another deprecation date in dbt"
    # The user's own tests may ask for more than the contract does. Those that we wrote may not.
    ours = {promise.name for promise in expected.promises if promise.name}
    written = replace(actual, promises=tuple(p for p in actual.promises if p.name in ours))
    for change in diff_shape(written, replace(actual, promises=expected.promises), adapter):
        if isinstance(change, GuaranteeLost):
            yield f"dbt still demands that {change.before}"
        elif isinstance(change, ValuesChanged) and change.added:
            yield f"dbt does not allow all the contract's values in {dotted(change.column)}"
