"""From contracts to the file changes that they ask of a project. Nothing is written."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import Struct

from dbt_contracts_gen.contracts.formats.refs import Fetch
from dbt_contracts_gen.contracts.reading import contract_files, read_contracts
from dbt_contracts_gen.generation.lowered import Enforcement, Entry, Lowered, LoweredModel, Target
from dbt_contracts_gen.generation.lowering import lower
from dbt_contracts_gen.generation.macros import macro_files
from dbt_contracts_gen.generation.merge import own_files
from dbt_contracts_gen.generation.merge.entry import users_part
from dbt_contracts_gen.generation.merge.equal_tests import StandIn
from dbt_contracts_gen.generation.merge.project import Placed, PropertiesMerge
from dbt_contracts_gen.generation.merge.properties import Key
from dbt_contracts_gen.generation.merge.statements import children
from dbt_contracts_gen.generation.placement import Placement, file_name
from dbt_contracts_gen.generation.survey import Survey, survey_project
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.project import ProjectFacts
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.settings import Settings
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.system.pending import FileChange, PendingTree
from dbt_contracts_gen.system.templates import Templates
from dbt_contracts_gen.yamlio.positions import located_errors

# A model's versions once the plan is carried out: None if it has none, empty if it is not there.
Versions = Callable[[str], list[str | None]]


class Plan(Struct, frozen=True):
    changes: tuple[FileChange, ...]
    findings: tuple[Finding, ...]  # of lowering and merging; their lines are not filled in
    contracts: tuple[Contract, ...]  # those that were asked for
    enforcements: tuple[Enforcement, ...]  # of those contracts
    stand_ins: Mapping[str, StandIn]  # by the name of the test that we did not write
    lowered: Lowered  # of all the project's contracts
    target: Target
    facts: ProjectFacts
    survey: Survey


def plan_generate(
    tree: FileTree,
    settings: Settings,
    *,
    paths: Sequence[str] = (),
    adapter: str | None = None,
    fetch: Fetch | None = None,
    exposures: Callable[[Versions, Target], list[Entry]] | None = None,
) -> Plan:
    """With `paths`, only the models of those contracts are touched, and nothing is cleared out.

    Without `exposures`, those that we wrote before stay as they are.
    """
    with located_errors(tree):
        survey = survey_project(tree, settings)
        contracts = project_contracts(survey, paths, fetch)
        chosen = _chosen(tree, contracts, paths)
        if not contracts and not survey.properties.records():
            cause = f"there is no contract in {', '.join(settings.contract_paths)}"
            raise DcgError(
                cause, "write one there, or make them from your models with `dcg import`"
            )
        target, facts = survey.target(contracts, adapter), survey.facts(contracts)
        lowered = lower(contracts, facts, target, settings.generate)
        files = {contract.file for contract in chosen}
        models = _models_of(lowered, files)
        writing = _Writing(survey, PendingTree(tree), Placement(facts, target, survey.folder))
        writing.write_starters(models)
        if any(model.starters and model.entry["name"] in facts.models for model in models):
            # The new file takes on config from its model and folder. See it as the next run will.
            facts = replace(survey, tree=writing.pending).facts(contracts)
            lowered = lower(contracts, facts, target, settings.generate)
            models = _models_of(lowered, files)
        readers = None if paths or not exposures else exposures(writing.versions(lowered), target)
        findings, stand_ins = writing.run(lowered, models, readers, clear_out=not paths)
    names = {model.entry["name"] for model in models}
    others = {contract.file for contract in contracts} - files
    remarks = (r for r in lowered.remarks if not (r.location and r.location.file in others))
    return Plan(
        changes=writing.pending.changes(),
        findings=(*remarks, *findings),
        contracts=chosen,
        enforcements=tuple(e for e in lowered.enforcements if not paths or e.model in names),
        stand_ins=stand_ins,
        lowered=lowered,
        target=target,
        facts=facts,
        survey=survey,
    )


def project_contracts(
    survey: Survey, paths: Sequence[str] = (), fetch: Fetch | None = None
) -> tuple[Contract, ...]:
    """Those in the usual place, those named, and those that an earlier run was given by name."""
    tree = survey.tree
    for path in survey.settings.contract_paths:
        if not tree.holds(path):
            fix = "keep the contracts inside the repository"
            raise DcgError(
                f"{path} lies outside the repository", fix, Location("dcg.yml", ("contracts",))
            )
    places = [*survey.settings.contract_paths, *paths]
    files = set(contract_files(tree, places))
    recorded = (file for record in survey.properties.records() for file in record.contracts)
    places += (f for f in recorded if f not in files and tree.holds(f) and tree.read(f))
    return read_contracts(tree, places, fetch=fetch)


def _models_of(lowered: Lowered, files: set[str]) -> list[LoweredModel]:
    return [model for model in lowered.models if not files.isdisjoint(model.contract_files)]


def _chosen(
    tree: FileTree, contracts: tuple[Contract, ...], paths: Sequence[str]
) -> tuple[Contract, ...]:
    if not paths:
        return contracts
    chosen: dict[str, Contract] = {}
    for path in paths:
        files = set(contract_files(tree, [path]))
        found = [c for c in contracts if c.file in files or not files.isdisjoint(c.includes)]
        if not found:
            cause = "there is no contract here" if files else "there is no such file or folder"
            raise DcgError(cause, "name a contract, or a folder of them", Location(path))
        chosen |= {contract.file: contract for contract in found}
    return tuple(chosen.values())


class _Writing(Struct, frozen=True):
    survey: Survey
    pending: PendingTree
    placement: Placement

    def run(
        self,
        lowered: Lowered,
        models: list[LoweredModel],
        exposures: list[Entry] | None,
        *,
        clear_out: bool,
    ) -> tuple[list[Finding], dict[str, StandIn]]:
        project, properties = self.survey.project, self.survey.properties
        templates = Templates(self.survey.tree, self.survey.settings.templates)
        wanted: dict[Key, Placed] = {}
        for group in lowered.groups:
            wanted |= self.placement.group(group)
        for model in models:
            wanted |= {k: v for k, v in self.placement.model(model).items() if k not in wanted}
        for exposure in exposures or ():
            wanted |= self.placement.other(
                "exposures", exposure, f"{self.survey.folder}/_exposures.yml"
            )
        properties.load_mentions({key[1] for key in wanted})
        merge = PropertiesMerge(self.pending, properties, self.placement.target)
        merge.merge(wanted)
        if clear_out:
            unasked = (
                key for key in properties.entries if key[0] == "exposures" and exposures is None
            )
            merge.clear_out({*wanted, *unasked, *self._out_of_reach()}, self._code)
        merge.write()

        macro_folder, fixture_folder = self._macro_folder, f"{project.test_paths[0]}/fixtures/dcg"
        macros = {f"{macro_folder}/{n}": t for n, t in macro_files(lowered, templates).items()}
        fixtures = {f"{fixture_folder}/{file_name(n)}": t for n, t in lowered.fixtures.items()}
        findings = merge.findings + own_files.write_macros(self.pending, macros)
        own_files.write_fixtures(self.pending, fixtures)
        if clear_out:
            own_files.remove_unused_macros(self.pending, macro_folder, macros, self._code)
            own_files.remove_unused_fixtures(self.pending, fixture_folder, fixtures, self._code)
        return findings, merge.stand_ins

    def versions(self, lowered: Lowered) -> Versions:
        contracted = {
            model.entry["name"]: model.entry for model in lowered.models if not model.source
        }
        properties, facts = self.survey.properties, self.placement.facts

        def versions_of(name: str) -> list[str | None]:
            properties.load_mentions([name])
            found = properties.entries.get(("models", name))
            theirs = users_part(found.entry, found.record) if found else {}
            numbers = [str(version["v"]) for version in children(contracted.get(name), "versions")]
            numbers += (place.version for place in theirs if place.version and not place.column)
            exists = name in contracted or name in facts.files or name in facts.other_refs
            return [*dict.fromkeys(numbers)] or ([None] if exists else [])

        return versions_of

    @property
    def _macro_folder(self) -> str:
        return f"{self.survey.project.macro_paths[0]}/dcg"

    def write_starters(self, models: list[LoweredModel]) -> None:
        templates = Templates(self.survey.tree, self.survey.settings.templates)
        for model, starter in ((one, starter) for one in models for starter in one.starters):
            path = f"{self.placement.folder_of(model)}/{file_name(starter.stem)}.sql"
            if starter.stem not in self.placement.facts.files and self.pending.read(path) is None:
                self.pending.write(path, templates.render(starter.template, starter.context))

    def _out_of_reach(self) -> Iterator[Key]:
        """Entries from a contract outside the repository. We can't tell whether that is gone."""
        for key, found in self.survey.properties.entries.items():
            if found.record and not all(map(self.pending.holds, found.record.contracts)):
                yield from (key, key[:2])

    def _code(self) -> str:
        """All the text that dbt reads, as it now stands, apart from our macros."""
        project = self.survey.project
        paths = project.files(self.pending, project.all_paths, ".sql", ".py", ".yml", ".yaml")
        theirs = (path for path in paths if not path.startswith(f"{self._macro_folder}/"))
        contents = (self.pending.read(path) or b"" for path in ("dbt_project.yml", *theirs))
        return b"\n".join(contents).decode(errors="replace")
