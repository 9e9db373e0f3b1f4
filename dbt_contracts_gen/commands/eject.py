"""`dcg eject`: remove all that is ours, and have dbt show that the contracts and tests remain."""

from dbt_contracts_gen.adoption import eject as leaving
from dbt_contracts_gen.adoption.proof import Unproved, parsed_around
from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.hub.layout import PROJECTS
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.yamlio.positions import located_errors

_LEFT = "The data contracts stay, and nothing reads them. Remove `dcg` from your CI and your hooks."


def eject(project: Project, *, prove: bool, dry_run: bool) -> Edited:
    notes: list[str] = []
    with project.editing(dry_run=dry_run) as pending, located_errors(pending):
        if project.properties.records() and project.plan(upgrade=False).changes:
            raise DcgError("the generated files are out of date", "run `dcg generate` first")
        if hub := project.settings.hub and project.hub:
            folder = f"{PROJECTS}/{hub.name}"
            notes.append(f"other projects count on this one until you delete {folder} in the hub")
        leaving.eject(pending, project, notes)
        proof = [_proof(project, pending)] if prove else []
    return Edited(pending.changes(), "\n".join([*proof, _LEFT]), tuple(notes))


def _proof(project: Project, pending: PendingTree) -> str:
    models = [key[1] for key, found in project.properties.entries.items() if found.record]
    try:
        before, after = parsed_around(project, pending.changes(), models)
    except Unproved as reason:
        return f"Nothing was proved, because {reason}."
    if lost := sorted(_guards(before) - _guards(after)):
        raise DcgError(f"{lost[0]} would be lost", "please report this; no file was changed")
    enforced = sum(node.enforced for family in after.models.values() for node in family)
    return (
        f"dbt parsed the result: {counted(enforced, 'model')} stay enforced, and no test is lost."
    )


def _guards(manifest: Manifest) -> set[str]:
    nodes = manifest.nodes.values()
    found = {f"the contract of {n.label} at {n.relation_name}" for n in nodes if n.enforced}
    tests = manifest.tests.items()
    return found | {
        f"test {number + 1} of {key}" for key, some in tests for number in range(len(some))
    }
