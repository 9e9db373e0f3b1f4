"""What a plan does to a project, as dbt sees it: refused where it is wrong, and otherwise told."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from dbt_contracts_gen.adoption.obstacles import line_in_the_way
from dbt_contracts_gen.dbt_project import manifest_nodes as n
from dbt_contracts_gen.dbt_project.known_tests import unquoted
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_promises import test_arguments
from dbt_contracts_gen.generation.merge.statements import is_enforced
from dbt_contracts_gen.generation.plan import Plan
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.rules.generate.column_not_in_contract import COLUMN_NOT_IN_CONTRACT
from dbt_contracts_gen.yamlio.data import Entry, children

# The config that a contract may set. A change to the second kind is told.
_OURS = ("contract", "meta", "alias", "pre_hook", "latest_version_pointer")
_TOLD = ("materialized", "access", "group")
_MOST_MODELS, _MOST_NAMES = 12, 6
Node = n.ManifestNode


@dataclass(frozen=True)
class Effects:
    project: Project
    plan: Plan
    taken: set[str]  # the models that get their first contract
    before: Manifest
    after: Manifest

    def tables_named_by_a_macro(self) -> dict[str, str]:
        """Those that versions would move, with the name that they have today."""
        pairs = ((self._earlier(node), node) for _, node in self._contracted() if node)
        moved = (old for old, new in pairs if old and old.alias != new.alias and not old.v)
        return {old.name: old.alias for old in moved if old.alias and old.alias != old.name}

    def checked(self) -> str:
        """Raises `DcgError` unless each contract is in force and nothing else has changed."""
        told = {}
        for table, node in self._contracted():
            if node and node.enabled:
                told[table.label] = [self._in_force(table, node), *self._changes(table, node)]
            elif all(old.enabled for old in self.before.models.get(table.name, ())):
                raise self._refusal(table.name, f"dbt would not build {table.label}", "enabled")
            else:
                told[table.label] = [
                    "is disabled for this target, so nothing holds it to its contract"
                ]
        self._refuse_other_changes()
        lines, quiet = ["dbt parsed the result:"], 0
        for number, (label, (state, *changes)) in enumerate(told.items()):
            if changes or number < _MOST_MODELS or not state.startswith("is enforced"):
                lines += (f"  {label} {state}.", *(f"    {change}." for change in changes))
            else:
                quiet += 1
        lines += [f"  The same is enforced for {counted(quiet, 'more model')}."] * bool(quiet)
        return "\n".join([*lines, "  Nothing else changed."])

    def _contracted(self) -> Iterator[tuple[Interface, Node | None]]:
        for table in (table for contract in self.plan.contracts for table in contract.interfaces):
            if table.role is Role.MODEL and table.name in self.plan.edited_models:
                family = self.after.models.get(table.name, ())
                yield table, next((node for node in family if node.v == table.version), None)

    def _earlier(self, node: Node) -> Node | None:
        """What a model that is taken over was until now."""
        family = self.before.models.get(node.name, ()) if node.name in self.taken else ()
        return next((old for old in family if old.enabled and old.file == node.file), None)

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {m.entry["name"]: m.entry for m in self.plan.lowered.models if not m.source}

    def _in_force(self, table: Interface, node: Node) -> str:
        entry = self._entries[table.name]
        version = next((v for v in children(entry, "versions") if str(v["v"]) == node.v), None)
        place = ".".join(filter(None, (node.database, node.schema, node.alias)))
        if not is_enforced(version, entry):
            return f"is only tested, at {place}"
        if node.settings.materialized == "ephemeral":
            cause = f"{table.label} is ephemeral, so no table can be held to its contract"
            raise self._refusal(table.name, cause, "materialized")
        if not node.enforced:
            cause = f"the contract of {table.label} would be switched off, and not enforced"
            raise self._refusal(table.name, cause, "contract")
        promised = {column.name.lower() for column in table.columns}
        for column in n.columns_in(node) if table.name in self.taken else ():
            if (
                not column.data_type
                or unquoted(column.name).lower().partition(".")[0] not in promised
            ):
                found = self.project.properties.entries.get(("models", table.name))
                cause = (
                    f"dbt would not build {table.label}: its contract has no column {column.name}"
                )
                at = found.at.child("columns", ("name", column.name)) if found else None
                raise DcgError(
                    cause, "add it to the contract, or delete it; no file was changed", at
                )
        return f"is enforced at {place}"

    def _changes(self, table: Interface, node: Node) -> Iterator[str]:
        promised = table.alias and table.alias.rpartition(".")[2]
        if promised and not {node.alias, node.settings.alias} & {promised, f"{promised}_v{node.v}"}:
            cause = f"the contract puts {table.label} in {promised}, and dbt would use {node.alias}"
            raise self._refusal(table.name, cause, "alias")
        if (old := self._earlier(node)) is None:
            return
        if old.relation_name != node.relation_name and old.relation_name and node.relation_name:
            if not promised or (old.database, old.schema) != (node.database, node.schema):
                cause = f"{table.name} would move from {old.relation_name} to {node.relation_name}"
                raise self._refusal(table.name, cause, "alias")
            yield f"Its table was {old.alias}, and the contract names it {node.alias}"
        if old.v != node.v:
            yield f"It becomes version {node.v}"
        was, now = (structs.asdict(one.settings) | {"access": one.access} for one in (old, node))
        for key in (key for key in was if was[key] != now[key] and key not in _OURS):
            if key not in _TOLD:
                raise self._refusal(table.name, f"`{key}` of {table.name} would change", key)
            yield f"Its `{key}` was {was[key] or 'not set'}, and is now {now[key] or 'not set'}"
        schema_changes = [
            side.entry(one.unique_id).get("config", {}).get("on_schema_change")
            for side, one in ((self.before, old), (self.after, node))
        ]
        if schema_changes[0] != schema_changes[1]:
            yield "Its `on_schema_change` was {}, and is now {}".format(*schema_changes)
        described = [column.name for column in n.columns_in(old)]
        if not node.v and described != [c.name for c in n.columns_in(node) if c.name in described]:
            yield "Its columns move in the YAML, because dbt builds a table in that order"
        # Without an enforced contract, dbt passes over constraints.
        in_force = _constraints(old) if old.enforced else set()
        if added := sorted(_constraints(node) - in_force) if node.enforced else []:
            is_checked = any(e.constraint for e in self.plan.enforcements if e.model == node.name)
            effect = "so a bad row stops its build" if is_checked else "which are only declared"
            yield f"Checks become constraints, {effect}: {_some(added)}"
        yield from self._of_tests(old, node)

    def _of_tests(self, old: Node, node: Node) -> Iterator[str]:
        was = {t.name: _meaning(t) for t in self.before.tests.get(old.unique_id, ())}
        now = {t.name: _meaning(t) for t in self.after.tests.get(node.unique_id, ())}
        had, has = set(was.values()), set(now.values())
        if lost := sorted(name for name, meaning in was.items() if meaning not in has):
            findings = (f for f in self.plan.findings if f.model == node.name)
            if not any(finding.rule == COLUMN_NOT_IN_CONTRACT.id for finding in findings):
                raise self._refusal(node.name, f"the test {lost[0]} would no longer run", "")
            yield f"It loses the tests of columns that are in no contract: {_some(lost)}"
        if renamed := [name for name, meaning in was.items() if meaning in has and name not in now]:
            yield f"dbt gives {counted(len(renamed), 'test')} another name"
        is_second = len(now) > len(has)
        if gained := sorted(
            k for k, meaning in now.items() if meaning not in had or (is_second and k not in was)
        ):
            yield f"It gains {counted(len(gained), 'test')}: {_some(gained)}"

    def _refuse_other_changes(self) -> None:
        for key, old in self.before.nodes.items():
            is_table = old.resource_type in ("model", "seed", "snapshot")
            if is_table and old.name not in self.plan.edited_models:
                new = self.after.nodes.get(key)
                if not new or (old.relation_name, old.config) != (new.relation_name, new.config):
                    raise self._refusal(old.name, f"{old.label} would change too", "")

    def _refusal(self, model: str, cause: str, key: str) -> DcgError:
        fix = "remove what is in the way here, or say the same in the contract; no file was changed"
        return DcgError(cause, fix, line_in_the_way(self.project, [model], [key]))


def _meaning(test: Node) -> object:
    """All that decides whether it passes."""
    generic = n.decoded(test.test_metadata, n.GenericTest, n.GenericTest(""))
    config = test.settings
    strictness = (config.severity or "").lower(), config.where, config.limit, config.error_if
    arguments = json.dumps(test_arguments(generic), sort_keys=True).lower()
    return generic.name or test.name, arguments, strictness


def _constraints(node: Node) -> set[str]:
    none: list[n.Constraint] = []
    on_columns = (
        (c, column.name) for column in n.columns_in(node) for c in column.constraints or ()
    )
    on_model = n.decoded(node.constraints, list[n.Constraint], none)
    found = (*on_columns, *((c, ", ".join(c.columns or ())) for c in on_model))
    return {f"{constraint.type}({columns})" for constraint, columns in found}


def _some(names: list[str]) -> str:
    more = f", and {len(names) - _MOST_NAMES} more" * (len(names) > _MOST_NAMES)
    return ", ".join(names[:_MOST_NAMES]) + more
