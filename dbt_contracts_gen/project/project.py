"""The one place that answers questions about a project. Each answer is read when first needed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.contracts.formats.refs import Fetch
from dbt_contracts_gen.contracts.reading import contract_files, read_contracts
from dbt_contracts_gen.dbt_project.facts import catalog_in, read_facts
from dbt_contracts_gen.dbt_project.file_manifest import manifest_of_files
from dbt_contracts_gen.dbt_project.inputs import local_packages, read_inputs
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, DbtProject, read_project
from dbt_contracts_gen.dbt_project.manifest import Manifest, decode_manifest, read_manifest
from dbt_contracts_gen.dbt_project.manifest_graph import read_graph
from dbt_contracts_gen.dbt_project.parse_cache import forget_last_parse
from dbt_contracts_gen.dbt_project.parser import Parser
from dbt_contracts_gen.dbt_project.profiles import production_target, profile_adapter, setting_of
from dbt_contracts_gen.dbt_project.release import Release, installed_release
from dbt_contracts_gen.dbt_project.yaml_versions import read_latest_versions
from dbt_contracts_gen.generation.existing import facts_about, new_models_folder
from dbt_contracts_gen.generation.in_place import in_place
from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.merge.facts import model_files
from dbt_contracts_gen.generation.merge.properties import Properties
from dbt_contracts_gen.generation.merge.record import Record
from dbt_contracts_gen.generation.plan import Plan, plan_generate
from dbt_contracts_gen.generation.storage import adapter_for
from dbt_contracts_gen.generation.target import (
    choose_release,
    only_adapter,
    possible_adapters,
    syntax_of,
)
from dbt_contracts_gen.governance.consumers import read_consumers
from dbt_contracts_gen.governance.policy import read_policy
from dbt_contracts_gen.governance.settings import read_settings
from dbt_contracts_gen.hub.connection import Hub, find_hub, policy_files
from dbt_contracts_gen.hub.pins import PINS_FOLDER, Subscription, read_subscriptions
from dbt_contracts_gen.hub.sources import as_sources
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.impact.graphs import project_graph, with_listed
from dbt_contracts_gen.impact.subscribers import Subscribers
from dbt_contracts_gen.model.consumer import Consumer
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Graph, SqlFacts
from dbt_contracts_gen.model.location import Location, is_under
from dbt_contracts_gen.model.policy import Policy
from dbt_contracts_gen.model.project import ModelFile, ProjectFacts
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.policy.needs import published_versions
from dbt_contracts_gen.project.root import find_root, is_ours
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.system.files import EmptyFolder, FileTree, Folder
from dbt_contracts_gen.system.http import fetch_document
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.system.templates import Templates
from dbt_contracts_gen.system.text import verbatim
from dbt_contracts_gen.system.writing import editing_folder
from dbt_contracts_gen.yamlio.positions import located_errors


@dataclass(frozen=True)
class Project:
    """The project as one tree holds it: a folder, a commit, or a folder with edits pending."""

    tree: FileTree
    disk: Folder  # where dbt's packages, profile and target folder are, whichever tree this is
    fetch: Fetch | None = None
    manifest_file: Path | None = None  # stands in for `dbt parse`
    given_settings: Settings | None = None
    working_tree: "Project | None" = None  # set for a commit, which may lack the dbt profile
    cached_hub: bool = False  # the user asked for the copy that was last fetched
    given_hub: Callable[[], Hub | None] | None = None

    @classmethod
    def open(
        cls,
        project_dir: Path | None,
        *,
        need_dbt: bool = True,
        allow_remote_refs: bool = False,
        manifest_file: Path | None = None,
        cached_hub: bool = False,
    ) -> "Project":
        disk = Folder(find_root(project_dir, need_project=need_dbt))
        fetch = fetch_document if allow_remote_refs else None
        return cls(disk, disk, fetch, manifest_file, read_settings(disk), cached_hub=cached_hub)

    @classmethod
    def open_any(
        cls,
        project_dir: Path | None,
        *,
        manifest_file: Path | None = None,
        cached_hub: bool = False,
    ) -> "Project":
        """A dbt project, or else an application's contracts or settings."""
        need_dbt = not is_ours(find_root(project_dir, need_project=False))
        return cls.open(
            project_dir, need_dbt=need_dbt, manifest_file=manifest_file, cached_hub=cached_hub
        )

    @classmethod
    def empty(cls) -> "Project":
        nothing = EmptyFolder()
        return cls(nothing, nothing)

    def at_commit(self, tree: FileTree, settings: Settings | None = None) -> "Project":
        return Project(
            tree,
            self.disk,
            self.fetch,
            given_settings=settings,
            working_tree=self,
            given_hub=lambda: self.hub,
        )

    def as_in(self, tree: FileTree) -> "Project":
        """A project keeps what it has read, so make a new one after each edit to the tree."""
        return Project(tree, self.disk, self.fetch, self.manifest_file, given_hub=lambda: self.hub)

    @contextmanager
    def editing(self, *, dry_run: bool) -> Iterator[PendingTree]:
        """All the edits that the block makes are written when it ends, or none of them."""
        with editing_folder(self.disk, dry_run=dry_run, tree=self.tree) as pending:
            yield pending
            if not dry_run and self.is_dbt:
                forget_last_parse(self.target_folder, pending.changes())

    @property
    def root(self) -> Path:
        return self.disk.root

    def existing(self, paths: Sequence[Path]) -> list[str]:
        """Paths from the command line, taken from the current folder or else from the project's."""
        found = [path if path.exists() else self.root / path for path in paths]
        for given, path in zip(paths, found, strict=True):
            if not path.exists():
                at = Location(given.as_posix())
                raise DcgError("there is no such file", "correct the path", at)
        return [self.disk.relative(path) for path in found]

    def text(self, path: str) -> str:
        return verbatim(self.tree.read(path))

    @cached_property
    def settings(self) -> Settings:
        return self.given_settings or read_settings(self.tree)

    @cached_property
    def policy(self) -> Policy:
        return read_policy(self.tree, self.settings, partial(policy_files, lambda: self.hub))

    @cached_property
    def consumers(self) -> tuple[Consumer, ...]:
        return read_consumers(self.tree, self.settings)

    @cached_property
    def hub(self) -> Hub | None:
        if self.given_hub:
            return self.given_hub()
        return find_hub(self.disk, is_cached=self.cached_hub)

    @property
    def subscribers(self) -> Subscribers | None:
        """Asking for them asks the hub."""
        return self.hub.subscribers if self.hub else None

    @property
    def hub_notes(self) -> list[str]:
        return self.hub.notes if self.hub else []

    @cached_property
    def subscriptions(self) -> tuple[Subscription, ...]:
        return read_subscriptions(self.tree)

    @cached_property
    def pinned_sources(self) -> tuple[Contract, ...]:
        with located_errors(self.tree):
            return as_sources(self.subscriptions)

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.tree, self.settings.templates)

    @cached_property
    def contracts(self) -> tuple[Contract, ...]:
        return self.placed(
            read_contracts(self.tree, self.settings.contract_paths, fetch=self.fetch)
        )

    def placed(self, contracts: Sequence[Contract]) -> tuple[Contract, ...]:
        """As this project's settings have them."""
        if not (self.settings.generate.in_place and self.is_dbt):
            return tuple(contracts)
        return in_place(contracts, self.properties, self.model_files)

    @cached_property
    def generated_contracts(self) -> tuple[Contract, ...]:
        """With those that an earlier `dcg generate` was given by name."""
        return self._generated_contracts(()) if self.is_dbt else self.contracts

    def _generated_contracts(self, paths: Sequence[str]) -> tuple[Contract, ...]:
        tree, places = self.tree, [*self.settings.contract_paths, *paths]
        for path in (path for path in self.settings.contract_paths if not tree.holds(path)):
            fix, at = (
                "keep the contracts inside the repository",
                Location(SETTINGS_FILE, ("contracts",)),
            )
            raise DcgError(f"{path} lies outside the repository", fix, at)
        files = set(contract_files(tree, places))
        recorded = (file for record in self.properties.records() for file in record.contracts)
        unlisted = (f for f in recorded if f not in files and not is_under(f, PINS_FOLDER))
        earlier = [f for f in unlisted if tree.holds(f) and tree.read(f)]
        if not (paths or earlier):
            return self.contracts
        return self.placed(read_contracts(tree, places + earlier, fetch=self.fetch))

    @cached_property
    def is_dbt(self) -> bool:
        return self.tree.read(PROJECT_FILE) is not None

    @cached_property
    def layout(self) -> DbtProject:
        return read_project(self.tree)

    @cached_property
    def local_packages(self) -> Mapping[str, str]:
        return local_packages(self.tree) if self.is_dbt else {}

    @cached_property
    def properties(self) -> Properties:
        return Properties(self.tree, self.layout)

    @cached_property
    def model_files(self) -> dict[str, str]:
        return model_files(self.tree, self.layout)

    @property
    def new_models_folder(self) -> str:
        return new_models_folder(self.layout, self.settings)

    @property
    def target_folder(self) -> Path:
        usual = self.layout.target_path if self.is_dbt else "target"
        return self.root / (setting_of("TARGET_PATH") or usual)

    def latest_in_dbt(self, names: Collection[str]) -> Mapping[str, str]:
        return read_latest_versions(self.tree, self.layout, names) if names and self.is_dbt else {}

    @cached_property
    def stated_adapter(self) -> str | None:
        """From dcg.yml or the profile. The gate takes no guess, which could hide a changed type."""
        if self.settings.adapter or not self.is_dbt:
            return self.settings.adapter
        return profile_adapter(self.tree, self.layout.profile)

    def adapters_for(self, contracts: Sequence[Contract], named: str | None = None) -> list[str]:
        """The warehouses that these contracts may be meant for. Only a lone answer settles it."""
        if self.working_tree:
            return self.working_tree.adapters_for(contracts, named)
        records = (lambda: self.properties.records()) if self.is_dbt else tuple
        return possible_adapters(named or self.stated_adapter, records, contracts)

    def known_adapter(self, contracts: Sequence[Contract]) -> str | None:
        choices = self.adapters_for(contracts)
        return choices[0] if len(choices) == 1 else None

    @cached_property
    def adapter(self) -> Adapter:
        return only_adapter(self.adapters_for(self.generated_contracts))

    def adapter_of(self, file: ModelFile | None) -> Adapter:
        """As it is for that model's table format."""
        return adapter_for(self.adapter, file.formats if file else {}, self.settings.generate)

    def facts_about(self, contracts: Sequence[Contract]) -> ProjectFacts:
        return facts_about(contracts, self.tree, self.properties, self.new_models_folder)

    @cached_property
    def syntax(self) -> Release:
        """The dbt release to write YAML for."""
        return syntax_of(self._release(self.properties.records()))

    def _release(self, records: Iterable[Record]) -> Release:
        installed = partial(installed_release, may_start_dbt=True)
        required = self.layout.required_dbt
        return choose_release(self.settings.dbt_version, required, records, installed)

    def plan(
        self,
        paths: Sequence[str] = (),
        adapter: str | None = None,
        *,
        exposures: bool = True,
        upgrade: bool = True,
        tables_in_dbt: Mapping[str, str] | None = None,
    ) -> Plan:
        """All that `dcg generate` would change."""
        with located_errors(self.tree):
            contracts = self._generated_contracts(paths) if paths else self.generated_contracts
            contracts += self.pinned_sources
            if not (paths or contracts or self.properties.records()):
                cause = f"there is no contract in {', '.join(self.settings.contract_paths)}"
                raise DcgError(
                    cause, "write one there, or make them from your models with `dcg adopt`"
                )
            target = Target(only_adapter(self.adapters_for(contracts, adapter)).name, self.syntax)
            if any(table.keys.audit for contract in contracts for table in contract.interfaces):
                target = replace(target, is_dbt_2=self._release(()) >= (2,))
        consumers = self.consumers if exposures and not paths else None
        return plan_generate(
            self.tree,
            self.settings,
            self.properties,
            contracts,
            target,
            paths=paths,
            consumers=consumers,
            upgrade=upgrade,
            tables_in_dbt=tables_in_dbt,
        )

    def parser(self, target: str | None = None, variables: str | None = None) -> Parser:
        return Parser(
            self.disk,
            self.settings.adapter,
            lambda: self.known_adapter(self.contracts),
            target,
            variables,
        )

    @cached_property
    def production_target(self) -> str | None:
        return production_target(self.parser().targets_in(self.tree)[0])

    def production_parser(self) -> Parser:
        return self.parser(self.settings.check.target or self.production_target)

    @cached_property
    def manifest(self) -> Manifest:
        """As dbt parses this tree now."""
        return (
            read_manifest(self.manifest_file)
            if self.manifest_file
            else self.parser(self.settings.check.target).whole(self.tree)
        )

    @property
    def manifest_if_dbt(self) -> Manifest | None:
        """An application has contracts and subscribers, and nothing for dbt to parse."""
        return self.manifest if self.is_dbt or self.manifest_file else None

    @cached_property
    def last_manifest(self) -> Manifest | None:
        """As dbt last wrote it, which may be out of date."""
        file = self.manifest_file or self.target_folder / "manifest.json"
        return read_manifest(file) if self.manifest_file or file.is_file() else None

    @cached_property
    def manifest_of_files(self) -> Manifest:
        """For a tree that dbt cannot be asked about, such as one in the middle of an edit."""
        adapter = self.known_adapter(self.contracts)
        return manifest_of_files(self.tree, read_inputs(self.tree, self.disk), adapter)

    @cached_property
    def graph_of_files(self) -> Graph:
        return self.graph(self.manifest_of_files)

    @cached_property
    def other_projects(self) -> list[Manifest]:
        """A manifest that this tree holds is read from it; CI may fetch the others."""
        found = []
        for index, path in enumerate(self.settings.impact.manifests):
            if not self.disk.holds(path):
                at = Location(SETTINGS_FILE, ("impact", "manifests", index))
                raise DcgError(f"{path} is outside the repository", "put a copy inside it", at)
            data = self.tree.read(path) if self.working_tree else None
            found.append(decode_manifest(data, path) if data else read_manifest(self.root / path))
        return found

    def graph(self, manifest: Manifest, *, with_tests: bool = False) -> Graph:
        return replace(read_graph(manifest, with_tests=with_tests), facts=self.facts)

    @cached_property
    def facts(self) -> SqlFacts:
        if not self.is_dbt:
            return SqlFacts()
        current = self.working_tree or self
        return replace(
            read_facts(self.tree, self.disk),
            load_catalog=cache(lambda: catalog_in(current.target_folder)),
            load_dbt_macros=cache(lambda: current.parser().dbt_macros()),
        )

    def analysis(
        self,
        manifest: Manifest | None,
        others: Sequence[Manifest] = (),
        *,
        contracts: Sequence[Contract] | None = None,
        consumers: Sequence[Consumer] | None = None,
        subscribers: Subscribers | None = None,
        with_tests: bool = False,
    ) -> Analysis:
        """Who reads what. Without a manifest, only the declared consumers are known."""
        contracts = self.contracts if contracts is None else contracts
        consumers = self.consumers if consumers is None else consumers
        own = self.graph(manifest, with_tests=with_tests) if manifest else Graph("", None, {})
        unbuilt = [
            c for c in contracts if not all(own.nearest(t.name, t.version) for t in c.interfaces)
        ]
        names = {table.name for contract in unbuilt for table in contract.interfaces}
        related = (c for c in contracts if any(table.name in names for table in c.interfaces))
        graph = project_graph(own, published_versions(related, self.latest_in_dbt), others)
        return Analysis(graph, with_listed(consumers, contracts), subscribers)
