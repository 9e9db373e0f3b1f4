"""A model with all its versions, as its contracts and its dbt YAML describe them."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from dbt_contracts_gen.generation.merge.facts import project_facts
from dbt_contracts_gen.generation.merge.properties import Found
from dbt_contracts_gen.generation.merge.statements import Place
from dbt_contracts_gen.lifecycle.hand_written import interface_of_entry
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.project import ExistingModel, ModelFile
from dbt_contracts_gen.model.semver import version_order
from dbt_contracts_gen.model.versions import Candidate, ModelVersion
from dbt_contracts_gen.policy.needs import published_versions
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.yamlio.data import children


class Version(Struct, frozen=True):
    interface: Interface
    contract: Contract | None  # None: only dbt YAML describes it
    file: ModelFile | None
    table: str

    @property
    def number(self) -> str:
        """A model without versions counts as its own first."""
        return self.interface.version or "1"

    @property
    def label(self) -> str:
        return str(ModelVersion(self.interface.name, self.number))

    @property
    def deprecation_date(self) -> date | None:
        return self.interface.deprecation_date


class Family(Struct, frozen=True):
    name: str
    versions: tuple[Version, ...]  # oldest first
    latest: Version
    found: Found | None  # its properties entry

    def find(self, number: str) -> Version | None:
        return next((version for version in self.versions if version.number == number), None)

    def version(self, number: str) -> Version:
        if found := self.find(number):
            return found
        known = ", ".join(f"v{version.number}" for version in self.versions)
        raise DcgError(f"{self.name} has no version {number}", f"it has {known}")

    def lists(self, number: str) -> bool:
        """Whether the dbt YAML has this version yet."""
        listed = children(self.found.entry if self.found else None, "versions")
        return any(str(version.get("v")) == number for version in listed)


def family_of(project: Project, name: str) -> Family:
    if family := find_family(project, name):
        return family
    if name in project.model_files:
        fix = f"give it one with `dcg adopt {name}`"
        raise DcgError(f"{name} has no contract and no columns in its YAML", fix)
    known = {*project.model_files, *_contracted(project)}
    raise DcgError(f"the project has no model `{name}`", suggest(name, known))


def find_family(project: Project, name: str) -> Family | None:
    return next(iter(_families(project, [name])), None)


def all_families(project: Project) -> list[Family]:
    """Every model that has a contract or versions."""
    project.properties.load_containing("versions")
    entries = project.properties.entries.items()
    versioned = (k[1] for k, found in entries if k[0] == "models" and "versions" in found.entry)
    return _families(project, sorted({*_contracted(project), *versioned}))


def families_without_dbt(project: Project, names: Sequence[str] = ()) -> list[Family]:
    """An application's tables, which only its contracts describe."""
    published = published_versions(project.contracts, project.latest_in_dbt)
    for name in (name for name in names if name not in published):
        raise DcgError(f"no contract describes a table `{name}`", suggest(name, published))
    families = []
    for name in dict.fromkeys(names or sorted(published)):
        found = sorted(published[name], key=lambda one: version_order(one.table.version))
        versions = [Version(one.table, None, None, one.table.alias or name) for one in found]
        latest = next(v for v, one in zip(versions, found, strict=True) if one.is_latest)
        families.append(Family(name, tuple(versions), latest, None))
    return families


def _contracted(project: Project) -> dict[str, list[tuple[Interface, Contract]]]:
    found: dict[str, list[tuple[Interface, Contract]]] = {}
    for contract in project.generated_contracts:
        for interface in contract.interfaces:
            if interface.role is Role.MODEL:
                found.setdefault(interface.name, []).append((interface, contract))
    return found


def _families(project: Project, names: list[str]) -> list[Family]:
    folder, contracted = project.new_models_folder, _contracted(project)
    facts = project_facts(project.tree, project.layout, project.properties, names, {}, folder)
    found = (
        _family(project, name, facts.models.get(name, ExistingModel()), contracted.get(name, []))
        for name in names
    )
    return [family for family in found if family]


def _family(
    project: Project,
    name: str,
    existing: ExistingModel,
    contracted: list[tuple[Interface, Contract]],
) -> Family | None:
    found = project.properties.entries.get(("models", name))
    described: list[tuple[Interface, Contract | None]] = [*contracted]
    taken = {interface.version for interface, _ in described}
    for number in _hand_written_versions(found, has_contract=bool(described)):
        if found and number not in taken:
            described.append((interface_of_entry(found, number, project.adapter.name), None))
    described.sort(key=lambda pair: version_order(pair[0].version))
    versions: dict[Candidate, Version] = {}
    for interface, contract in described:
        number = interface.version
        is_adopted = not versions and not existing.tables
        file = existing.files.get(None if is_adopted else number)
        usual = ((file and file.alias) or name) if is_adopted else ModelVersion(name, number).stem
        table = existing.tables.get(number or "") or interface.alias or usual
        candidate = interface.as_candidate(is_draft=bool(contract and contract.is_draft))
        versions[candidate] = Version(interface, contract, file, table)
    if not versions:
        return None
    latest = versions[existing.latest_among(list(versions))]
    return Family(name, tuple(versions.values()), latest, found)


def _hand_written_versions(found: Found | None, *, has_contract: bool) -> list[str | None]:
    if found is None:
        return []
    if "versions" not in found.entry:
        return [None] if children(found.entry, "columns") and not has_contract else []
    owned = found.record.wrote if found.record else {}
    places = (place for place in found.users_part if not place.column)
    return [p.version for p in places if p.version and "v" not in owned.get(Place(p.version), ())]


def split_label(label: str, version: str | None = None) -> tuple[str, str | None]:
    """`orders.v2` as the model and its version."""
    name, mark, number = label.rpartition(".v")
    name, number = (name, number) if mark else (label, "")
    if version and number and version.removeprefix("v") != number:
        raise DcgError(f"{label} and --version {version} disagree", "give the version once")
    return name, (version or number).removeprefix("v") or None
