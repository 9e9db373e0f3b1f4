"""A model with all its versions, as its contracts and its dbt YAML describe them."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from dbt_contracts_gen.adapters import get_adapter
from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.dbt_project.file_manifest import manifest_of_files
from dbt_contracts_gen.dbt_project.inputs import read_inputs
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, load_as_dbt_does
from dbt_contracts_gen.dbt_project.manifest_graph import read_graph
from dbt_contracts_gen.generation.merge.entry import users_part
from dbt_contracts_gen.generation.merge.facts import model_files, project_facts
from dbt_contracts_gen.generation.merge.properties import Found
from dbt_contracts_gen.generation.merge.statements import Place, children
from dbt_contracts_gen.generation.plan import project_contracts
from dbt_contracts_gen.generation.survey import Survey, survey_project
from dbt_contracts_gen.lifecycle.hand_written import interface_of_entry
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.project import ExistingModel, ModelFile
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import version_order
from dbt_contracts_gen.settings import Settings
from dbt_contracts_gen.system.files import FileTree, Folder

if TYPE_CHECKING:
    from dbt_contracts_gen.sql.render import Renderer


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
        return f"{self.interface.name}.v{self.number}"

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


@dataclass(frozen=True)
class Project:
    """The project as one tree holds it. After an edit to the tree, make a new one."""

    tree: FileTree
    settings: Settings
    working_tree: "Project | None" = None  # set for a commit, which may lack the dbt profile
    disk: Folder | None = None  # where the installed packages are

    @cached_property
    def survey(self) -> Survey:
        return survey_project(self.tree, self.settings)

    @cached_property
    def contracts(self) -> tuple[Contract, ...]:
        return project_contracts(self.survey)

    @cached_property
    def adapter(self) -> Adapter:
        if self.working_tree:
            return self.working_tree.adapter
        return get_adapter(self.survey.target(self.contracts).adapter)

    @cached_property
    def model_files(self) -> dict[str, str]:
        return model_files(self.tree, self.survey.project)

    @cached_property
    def renderer(self) -> "Renderer":
        from dbt_contracts_gen.sql.render import Renderer

        disk = self.working_tree or self
        inputs = read_inputs(self.tree, disk.disk or Folder(Path.cwd()))
        manifest = manifest_of_files(self.tree, inputs, self.adapter.name)
        variables = load_as_dbt_does(self.text(PROJECT_FILE), PROJECT_FILE).get("vars")
        known = variables if isinstance(variables, dict) else {}
        return Renderer(replace(read_graph(manifest.data), variables=known))

    def text(self, path: str) -> str:
        """Undecodable bytes survive a round trip through `encoded`."""
        return (self.tree.read(path) or b"").decode(errors="surrogateescape")

    def family(self, name: str) -> Family:
        if family := self.find_family(name):
            return family
        if name in self.model_files:
            fix = f"give it one with `dcg import {name}`"
            raise DcgError(f"{name} has no contract and no columns in its YAML", fix)
        known = {*self.model_files, *self._contracted}
        raise DcgError(f"the project has no model `{name}`", suggest(name, known))

    def find_family(self, name: str) -> Family | None:
        return next(iter(self._families([name])), None)

    def families(self) -> list[Family]:
        """Every model that has a contract or versions."""
        self.survey.properties.load_containing("versions")
        entries = self.survey.properties.entries.items()
        versioned = (k[1] for k, found in entries if k[0] == "models" and "versions" in found.entry)
        return self._families(sorted({*self._contracted, *versioned}))

    @cached_property
    def _contracted(self) -> dict[str, list[tuple[Interface, Contract]]]:
        found: dict[str, list[tuple[Interface, Contract]]] = {}
        for contract in self.contracts:
            for interface in contract.interfaces:
                if interface.role is Role.MODEL:
                    found.setdefault(interface.name, []).append((interface, contract))
        return found

    def _families(self, names: list[str]) -> list[Family]:
        survey = self.survey
        facts = project_facts(
            self.tree, survey.project, survey.properties, names, {}, survey.folder
        )
        found = (self._family(name, facts.models.get(name, ExistingModel())) for name in names)
        return [family for family in found if family]

    def _family(self, name: str, existing: ExistingModel) -> Family | None:
        found = self.survey.properties.entries.get(("models", name))
        described: list[tuple[Interface, Contract | None]] = [*self._contracted.get(name, ())]
        taken = {interface.version for interface, _ in described}
        for number in _hand_written_versions(found, has_contract=bool(described)):
            if found and number not in taken:
                described.append((interface_of_entry(found, number, self.adapter.name), None))
        described.sort(key=lambda pair: version_order(pair[0].version))
        versions: list[Version] = []
        for interface, contract in described:
            number = interface.version
            is_adopted = not versions and not existing.tables
            file = existing.files.get(None if is_adopted else number)
            usual = ((file and file.alias) or name) if is_adopted else f"{name}_v{number}"
            table = existing.tables.get(number or "") or interface.alias or usual
            versions.append(Version(interface, contract, file, table))
        marked = [version for version in versions if version.interface.keys.latest]
        today = [version for version in versions if version.number == existing.latest_version]
        latest = marked or today or versions[-1:]
        return Family(name, tuple(versions), latest[0], found) if versions else None


def _hand_written_versions(found: Found | None, *, has_contract: bool) -> list[str | None]:
    if found is None:
        return []
    if "versions" not in found.entry:
        return [None] if children(found.entry, "columns") and not has_contract else []
    owned = found.record.wrote if found.record else {}
    places = (place for place in users_part(found.entry, found.record) if not place.column)
    return [p.version for p in places if p.version and "v" not in owned.get(Place(p.version), ())]


def split_label(label: str, version: str | None = None) -> tuple[str, str | None]:
    """`orders.v2` as the model and its version."""
    name, mark, number = label.rpartition(".v")
    name, number = (name, number) if mark else (label, "")
    if version and number and version.removeprefix("v") != number:
        raise DcgError(f"{label} and --version {version} disagree", "give the version once")
    return name, (version or number).removeprefix("v") or None


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
