"""Who reads a version: the answer of `dcg impact`, with the lines where each reader says so."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.lifecycle.family import Version
from dbt_contracts_gen.lifecycle.reconciliation import is_reconciliation
from dbt_contracts_gen.lifecycle.references import CODE, MACRO, References, Use
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Node, NodeKind
from dbt_contracts_gen.model.impact import CONSUMER, Effect, Reader
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.files import stem_of


class VersionReader(Struct, frozen=True):
    reader: Reader
    name: str
    at: Location | None
    # The refs to pin. Another project's reader has none, and nor has one whose ref is computed.
    uses: tuple[Use, ...]
    is_direct: bool

    def __str__(self) -> str:
        kind = (
            "test of"
            if self.reader.kind == "test" and self.at and self.at.path
            else self.reader.kind
        )
        return f"{kind} {self.name} ({self.at})" if self.at else f"{kind} {self.name}"


@dataclass(frozen=True)
class VersionReaders:
    project: Project
    analysis: Analysis

    @classmethod
    def ask(cls, project: Project, notes: list[str], *, must_know: bool) -> "VersionReaders":
        """With `must_know`, whatever might hide a reader is an error. Otherwise it is a note."""

        def give_up(error: DcgError) -> None:
            if must_know:
                raise error
            notes.append(f"some readers may be missing: {error.at or ''} {error.cause}")

        try:
            manifest = project.manifest
        except DcgError as error:
            if project.manifest_file:
                raise
            why = error.cause.partition("\n")[0].rstrip(":")
            notes.append(f"{why}, so the readers were looked up in the project's files")
            manifest = project.manifest_of_files
            if at := References(project).computed:
                cause = f"only dbt can tell which model this ref() reads, and {error.cause}"
                give_up(DcgError(cause, error.fix, at))
        others: Sequence[Manifest] = ()
        try:
            others = project.other_projects
        except DcgError as error:
            give_up(error)
        contracts = project.generated_contracts
        return cls(
            project, project.analysis(manifest, others, contracts=contracts, with_tests=True)
        )

    @classmethod
    def in_files(cls, project: Project) -> "VersionReaders":
        return cls(project, project.analysis(project.manifest_of_files, with_tests=True))

    @cached_property
    def references(self) -> References:
        return References(self.project)

    def _node_of(self, version: Version) -> Node | None:
        """None for a version that is disabled, since dbt lets nothing read one."""
        table, project = version.interface, self.project
        if project.manifest_file and version.file:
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
        return [self._located(reader, node) for reader in readers]

    def still_reading(self, version: Version, column: str | None = None) -> list[VersionReader]:
        """Those that would fail if the version, or that column of it, went today."""
        if (node := self._node_of(version)) is None:
            return []
        found = []
        for one in self.of(version, column):
            is_hurt = one.is_direct and one.reader.effect is not Effect.UNAFFECTED
            if is_hurt and not self._goes_along(one, node):
                found.append(one)
        # dbt knows nothing of a macro that only `run-operation` calls.
        named = {use for one in found for use in one.uses}
        for use in () if column else self._uses_of(node):
            if use.section == MACRO and use not in named:
                reader = Reader(
                    use.at.file, use.name, MACRO, Effect.POSSIBLE, "", pinned=bool(use.pinned)
                )
                found.append(VersionReader(reader, use.name, use.at, (use,), is_direct=True))
        return sorted(found, key=lambda one: one.reader.kind == CONSUMER)

    def _goes_along(self, one: VersionReader, table: Node) -> bool:
        """Our own tests are rewritten or removed with the version."""
        test = self.analysis.graph.nodes.get(one.reader.id)
        if test is None or test.kind is not NodeKind.TEST:
            return False
        if test.tests:
            return test.tests == table.id or not one.uses
        return is_reconciliation(self.project.layout, test.file or "")

    def _uses_of(self, table: Node) -> list[Use]:
        uses = self.references.to(table.name)
        return [u for u in uses if table.version in (None, u.pinned or table.latest_version)]

    def _located(self, reader: Reader, table: Node) -> VersionReader:
        node, is_direct = (
            self.analysis.graph.nodes.get(reader.id),
            self.analysis.reads_directly(reader, table),
        )
        uses = self._uses_of(table) if reader.direct else []
        if node is None:
            own = tuple(u for u in uses if u.section == CONSUMER and u.name == reader.name)
            file = self.analysis.consumers[reader.name].file
            contract = next(
                (c for c in self.project.generated_contracts if self._lists(c, table)), None
            )
            place = file or (contract and contract.file)
            at = own[0].at if own else Location(place) if place else None
            return VersionReader(reader, reader.name, at, own, is_direct)
        if node.project or node.package != self.analysis.graph.project:
            return VersionReader(reader, f"{node.package}.{node.label}", None, (), is_direct)
        tested = self.analysis.graph.nodes.get(node.tests or "")
        own = tuple(use for use in uses if _is_written_for(use, node, tested))
        if reader.direct and node.code and not any(use.section == CODE for use in own):
            own += tuple(use for use in uses if use.section == MACRO)
        name = tested.name if tested else stem_of(node.file or "") if node.version else node.name
        first = next((use.at for use in own if use.at.file == node.file), None)
        at = first or (Location(node.file) if node.file else None)
        return VersionReader(reader, name, at, own, is_direct)

    def _lists(self, contract: Contract, table: Node) -> bool:
        return any((t.name, t.version) == (table.name, table.version) for t in contract.interfaces)


def _is_written_for(use: Use, node: Node, tested: Node | None) -> bool:
    if tested:
        return use.is_in_a_test and use.name == tested.name.partition(".")[0]
    if use.section == CODE:
        return use.at.file == node.file
    # A unit test's inputs must be the very refs that its model has.
    if use.tested == node.name and node.kind is NodeKind.MODEL:
        return True
    section = f"{node.kind.value.replace(' ', '_')}s"
    return (use.section, use.name) == (section, node.name) and not use.is_in_a_test
