"""Everything about a project that generating depends on, gathered once."""

import posixpath
from collections.abc import Sequence

from msgspec import Struct

from dbt_contracts_gen.dbt_project.layout import DbtProject, read_project
from dbt_contracts_gen.dbt_project.profiles import profile_adapter
from dbt_contracts_gen.dbt_project.release import installed_release
from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.merge.facts import project_facts
from dbt_contracts_gen.generation.merge.properties import Properties
from dbt_contracts_gen.generation.target import choose_adapter, choose_syntax
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.project import ProjectFacts
from dbt_contracts_gen.model.promises import Reference
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.system.files import FileTree


class Survey(Struct, frozen=True):
    tree: FileTree
    settings: Settings
    project: DbtProject
    properties: Properties

    @property
    def folder(self) -> str:
        """Where models go that have no file yet."""
        tops = self.project.model_paths
        chosen = self.settings.generate.folder or f"{tops[0]}/contracts"
        folder = posixpath.normpath(chosen.replace("\\", "/"))
        if not any(top == "." or f"{folder}/".startswith(f"{top}/") for top in tops):
            at = Location(SETTINGS_FILE, ("generate", "folder"))
            raise DcgError(f"dbt reads no models in {folder}", f"name a folder in {tops[0]}/", at)
        return folder

    def target(self, contracts: Sequence[Contract], adapter: str | None = None) -> Target:
        records = self.properties.records()
        named = adapter or self.settings.adapter or profile_adapter(self.tree, self.project.profile)
        syntax = choose_syntax(
            self.settings.dbt_version,
            self.project.required_dbt,
            records,
            lambda: installed_release(may_start_dbt=True),
        )
        return Target(choose_adapter(named, records, contracts), syntax)

    def facts(self, contracts: Sequence[Contract]) -> ProjectFacts:
        names, versions = set(), {}
        for interface in (interface for c in contracts for interface in c.interfaces):
            names.add(interface.name)
            if interface.version:
                stem = interface.keys.defined_in or f"{interface.name}_v{interface.version}"
                versions[stem] = interface.name, f"v{interface.version}"
            guarantees = (promise.guarantee for promise in interface.promises)
            names.update(g.to_model for g in guarantees if isinstance(g, Reference))
        return project_facts(
            self.tree, self.project, self.properties, sorted(names), versions, self.folder
        )


def survey_project(tree: FileTree, settings: Settings) -> Survey:
    project = read_project(tree)
    return Survey(tree, settings, project, Properties(tree, project))
