"""Which entries the lowered contracts ask for, and which file each goes in if it is new."""

import posixpath
import re

from msgspec import Struct

from dbt_contracts_gen.generation.lowered import LoweredModel, Target
from dbt_contracts_gen.generation.merge.entry import Wanted
from dbt_contracts_gen.generation.merge.project import Placed
from dbt_contracts_gen.generation.merge.record import Key, Record
from dbt_contracts_gen.generation.target import release_text
from dbt_contracts_gen.model.project import ProjectFacts
from dbt_contracts_gen.yamlio.data import Entry, children


class Placement(Struct, frozen=True):
    facts: ProjectFacts
    target: Target
    new_folder: str

    def folder_of(self, model: LoweredModel) -> str:
        """Beside the model's code, if it has any."""
        versions = reversed(children(model.entry, "versions"))
        stems = (*(version.get("defined_in") for version in versions), model.entry["name"])
        found = (self.facts.files[stem].path for stem in stems if stem in self.facts.files)
        path = None if model.source else next(found, None)
        return self.new_folder if path is None else posixpath.dirname(path)

    def model(self, model: LoweredModel) -> dict[Key, Placed]:
        name = model.entry["name"]
        record = Record(
            model.contract_files, self.target.adapter, release_text(self.target.dbt_version)
        )
        if model.source is None:
            home = f"{self.folder_of(model)}/{file_name(name)}.yml"
            return {
                ("models", name): Placed(Wanted(model.entry, record, model.orders_columns), home)
            }
        source = model.source["name"]
        home = f"{self.new_folder}/_{file_name(source)}__sources.yml"
        return self.other("sources", model.source, home) | {
            ("sources", source, name): Placed(Wanted(model.entry, record), home)
        }

    def group(self, group: Entry) -> dict[Key, Placed]:
        return self.other("groups", group, f"{self.new_folder}/_groups.yml")

    def other(self, section: str, entry: Entry, home: str) -> dict[Key, Placed]:
        return {(section, entry["name"]): Placed(Wanted(entry, Record()), home)}


def file_name(name: str) -> str:
    """A contract's word can't choose the folder."""
    return re.sub(r"[^\w.-]|^\.", "_", name)
