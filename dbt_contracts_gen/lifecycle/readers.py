"""Who reads a version: the answer of `dcg impact`, with the lines where each reader says so."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.lifecycle.family import Version
from dbt_contracts_gen.lifecycle.pointer import pointer_model
from dbt_contracts_gen.lifecycle.reconciliation import is_reconciliation
from dbt_contracts_gen.lifecycle.references import CODE, HOOK, MACRO, References, Use
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Node, NodeKind, words
from dbt_contracts_gen.model.impact import CONSUMER, Effect, Reader
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.sql.macros import macros_called
from dbt_contracts_gen.sql.refs import has_computed_ref
from dbt_contracts_gen.system.files import stem_of


class VersionReader(Struct, frozen=True):
    reader: Reader
    name: str
    at: Location | None
    uses: tuple[Use, ...]  # the refs that were written for it
    is_direct: bool
    has_computed_ref: bool = False

    @property
    def can_be_pinned(self) -> bool:
        return bool(self.uses) and not self.has_computed_ref

    def __str__(self) -> str:
        kind = (
            "test of"
            if self.reader.kind == "test" and self.at and self.at.path
            else self.reader.kind
        )
        place = "in the hub" if self.reader.in_hub else self.at
        return f"{kind} {self.name} ({place})" if place else f"{kind} {self.name}"


@dataclass(frozen=True)
class VersionReaders:
    project: Project
    analysis: Analysis
    is_from_dbt: bool = False

    @classmethod
    def ask(cls, project: Project, notes: list[str], *, must_know: bool) -> "VersionReaders":
        """With `must_know`, whatever might hide a reader is an error. Otherwise it is a note."""

        def give_up(error: DcgError) -> None:
            if must_know:
                raise error
            notes.append(f"some readers may be missing: {error.at or ''} {error.cause}")

        try:
            manifest, is_from_dbt = project.manifest_if_dbt, project.is_dbt
        except DcgError as error:
            if project.manifest_file:
                raise
            why = error.cause.partition("\n")[0].rstrip(":")
            notes.append(f"{why}, so the readers were looked up in the project's files")
            manifest, is_from_dbt = project.manifest_of_files, False
            if at := References(project).computed:
                cause = f"only dbt can tell which model this ref() reads, and {error.cause}"
                give_up(DcgError(cause, error.fix, at))
        others: Sequence[Manifest] = ()
        try:
            others = project.other_projects
        except DcgError as error:
            give_up(error)
        subscribers = None
        try:
            subscribers = project.subscribers
            notes += project.hub_notes
        except DcgError as error:
            give_up(error)
        contracts = project.generated_contracts
        analysis = project.analysis(
            manifest, others, contracts=contracts, subscribers=subscribers, with_tests=True
        )
        return cls(project, analysis, is_from_dbt)

    @classmethod
    def in_files(cls, project: Project) -> "VersionReaders":
        return cls(project, project.analysis(project.manifest_of_files, with_tests=True))

    @cached_property
    def references(self) -> References:
        return References(self.project)

    def _node_of(self, version: Version) -> Node | None:
        """None for a version that is disabled, since dbt lets nothing read one."""
        table, project = version.interface, self.project
        if project.manifest_file and self.is_from_dbt and version.file:
            known = project.manifest.models.get(table.name, ())
            if not any(node.v in (None, table.version) for node in known):
                fix = "run `dcg generate` and `dbt parse`, and use that manifest"
                raise DcgError(f"dbt's manifest does not have {table.label}", fix)
        return self.analysis.graph.nearest(table.name, table.version)

    def of(
        self, version: Version, column: str | None = None, *, unpinned_only: bool = False
    ) -> list[VersionReader]:
        """Everything downstream, the unaffected too."""
        if (node := self._node_of(version)) is None:
            return []
        readers = self.analysis.impact(node, column, unpinned_only).readers
        found = {reader.id: self._located(reader, node) for reader in readers}
        for one in self._unseen(version, node, column, list(found.values())):
            if not (unpinned_only and one.reader.pinned):
                found[one.reader.id] = one
        return list(found.values())

    def _unseen(
        self, version: Version, table: Node, column: str | None, seen: list[VersionReader]
    ) -> Iterator[VersionReader]:
        """dbt's graph lacks what only another target, `run-operation` or a project hook runs."""
        explained = {u for one in seen for u in one.uses if u.pinned or not one.reader.pinned}
        left = [use for use in self._uses_of(table) if use not in explained]
        if left and self.is_from_dbt:
            for one in self._in_files.of(version, column):
                if set(left).intersection(one.uses):
                    explained.update(one.uses)
                    yield one
        for use in (u for u in left if u not in explained and u.section in (MACRO, HOOK)):
            is_named = not column or column.lower() in words(use.text) or "*" in use.text
            effect = Effect.POSSIBLE if is_named else Effect.UNAFFECTED
            reason = f"reads {table.label} in SQL that lineage cannot follow"
            reader = Reader(str(use.at) + use.name, use.name, use.section, effect, reason)
            reader = replace(reader, direct=True, pinned=bool(use.pinned))
            yield VersionReader(reader, use.name, use.at, (use,), is_direct=True)

    @cached_property
    def _in_files(self) -> "VersionReaders":
        return self.in_files(self.project)

    def pinned_together(self, version: Version, uses: Iterable[Use]) -> set[Use]:
        """A model and its unit tests must read one version, and so must the callers of a macro."""
        chosen, groups = set(uses), [set(one.uses) for one in self.of(version)]
        while more := [group for group in groups if group & chosen and group - chosen]:
            chosen = chosen.union(*more)
        return chosen

    def still_reading(self, version: Version, column: str | None = None) -> list[VersionReader]:
        """Those that would fail if the version, or that column of it, went today."""
        if (node := self._node_of(version)) is None:
            return []
        found = []
        for one in self.of(version, column):
            is_hurt = one.is_direct and one.reader.effect is not Effect.UNAFFECTED
            if is_hurt and not self._goes_along(one, node):
                found.append(one)
        return sorted(found, key=lambda one: one.reader.kind == CONSUMER)

    def _goes_along(self, one: VersionReader, table: Node) -> bool:
        """Our own tests are rewritten or removed with the version, and so is the pointer."""
        if one.reader.name == pointer_model(table.name):
            return True
        test = self.analysis.graph.nodes.get(one.reader.id)
        if test is None or test.kind is not NodeKind.TEST:
            return False
        if test.tests:
            return test.tests == table.id or (one.reader.pinned and not one.uses)
        return is_reconciliation(self.project.layout, test.file or "")

    def _uses_of(self, table: Node) -> list[Use]:
        uses = self.references.to(table.name) if self.project.is_dbt else ()
        return [u for u in uses if table.version in (None, u.pinned or table.latest_version)]

    def _located(self, reader: Reader, table: Node) -> VersionReader:
        node = self.analysis.graph.nodes.get(reader.id)
        is_direct = self.analysis.reads_directly(reader, table)
        uses = self._uses_of(table) if reader.direct else []
        if reader.in_hub:
            return VersionReader(reader, reader.title, None, (), is_direct)
        if node is None:
            own = tuple(u for u in uses if u.section == CONSUMER and u.name == reader.name)
            file = self.analysis.consumers[reader.name].file
            at = (
                own[0].at
                if own
                else Location(file)
                if file
                else self._in_contracts.get(table.label)
            )
            return VersionReader(reader, reader.name, at, own, is_direct)
        if node.project or node.package != self.analysis.graph.project:
            return VersionReader(reader, f"{node.package}.{node.label}", None, (), is_direct)
        tested = self.analysis.graph.nodes.get(node.tests or "")
        code = f"{node.code} {node.hooks} {node.test_macro or ''}()" if reader.direct else ""
        called = macros_called(code, self.references.macros) if code else []
        own = tuple(u for u in uses if _is_written_for(u, node, tested, called))
        name = tested.name if tested else stem_of(node.file or "") if node.version else node.name
        first = next((use.at for use in own if use.at.file == node.file), None)
        at = first or (Location(node.file) if node.file else None)
        if tested and not own:  # the test is generated, so its contract is the file to edit
            at = self._in_contracts.get(tested.label) or at
        texts = (code, *(self.references.macros[macro] for macro in called))
        is_computed = any(map(has_computed_ref, texts))
        return VersionReader(reader, name, at, own, is_direct, is_computed)

    @cached_property
    def _in_contracts(self) -> dict[str, Location | None]:
        """Where each table is described, by its label."""
        tables = [t for contract in self.project.generated_contracts for t in contract.interfaces]
        return {table.label: table.location for table in reversed(tables)}


def _is_written_for(use: Use, node: Node, tested: Node | None, macros: Sequence[str]) -> bool:
    if use.section in (MACRO, HOOK):
        return use.name in macros if use.section == MACRO else use.text in node.hooks
    if tested:
        return use.is_in_a_test and use.name == tested.name.partition(".")[0]
    if use.section == CODE:
        return use.at.file == node.file
    # A unit test's inputs must be the very refs that its model has.
    if use.tested == node.name and node.kind is NodeKind.MODEL:
        return True
    section = f"{node.kind.value.replace(' ', '_')}s"
    return (use.section, use.name) == (section, node.name) and not use.is_in_a_test
