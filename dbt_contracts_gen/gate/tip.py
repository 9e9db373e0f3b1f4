"""What the base branch has come to promise since this branch left it, where no merge shows that."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cached_property

from dbt_contracts_gen.compare.changes import Change, ColumnRemoved, ModelRemoved
from dbt_contracts_gen.dbt_project.yaml_versions import read_dated_models, read_latest_versions
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import version_order
from dbt_contracts_gen.policy.standing import Standings
from dbt_contracts_gen.project.branches import Branches


class Tip:
    def __init__(self, branches: Branches) -> None:
        self._project = branches.tip if branches.is_behind else None

    @cached_property
    def _contracted(self) -> Mapping[str, tuple[Interface, bool]]:
        """Each table by its label, with whether its contract is a draft."""
        try:
            contracts = self._project.contracts if self._project else ()
        except DcgError:
            return {}
        return {t.label: (t, c.is_draft) for c in contracts for t in c.interfaces}

    def with_dates(self, changes: Iterable[Change]) -> Iterator[Change]:
        """A removal is held to the tip's date, which may have been put off or withdrawn."""
        for change in changes:
            if self._project and isinstance(change, ModelRemoved | ColumnRemoved):
                was = change.deprecation_date
                now = self._date_of(change) if was else None
                change = replace(change, deprecation_date=was and now and max(was, now))
            yield change

    def _date_of(self, change: ModelRemoved | ColumnRemoved) -> date | None:
        project, (table, _) = self._project, self._contracted.get(change.label, (None, False))
        if change.column:
            columns = dict(table.walk()) if table else {}
            column = columns.get(change.column)
            return column.keys.deprecation_date if column else change.deprecation_date
        if table or not (project and project.is_dbt):
            return table.deprecation_date if table else change.deprecation_date
        dated = {one.label: one for one in read_dated_models(project.tree, project.layout)}
        if change.label in dated:
            return dated[change.label].deprecation_date
        is_there = change.name in project.model_files or project.latest_in_dbt([change.name])
        return None if is_there else change.deprecation_date

    def with_statuses(self, standings: Standings) -> Standings:
        """A draft or a pre-release that has been released since is free no longer."""
        project = self._project
        free = {key: one for key, one in standings.items() if one.is_unreleased}
        if not (project and free):
            return standings
        names = {name for name, _ in free if name}
        latest = read_latest_versions(project.tree, project.layout, names) if project.is_dbt else {}
        drafts = {(t.name, t.version): is_draft for t, is_draft in self._contracted.values()}
        files = {
            t.location.file
            for t, is_draft in self._contracted.values()
            if t.location and not is_draft
        }

        def is_released(name: str | None, version: str | None) -> bool:
            if name is None:
                return version in files
            if (name, version) in drafts:
                return not drafts[name, version]
            return name in latest and version_order(version) <= version_order(latest[name])

        firm = {
            key: replace(one, free_because=None) for key, one in free.items() if is_released(*key)
        }
        return {**standings, **firm}
