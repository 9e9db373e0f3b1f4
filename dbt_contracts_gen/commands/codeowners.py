"""`dcg codeowners`: the lines that make an approval the right team's."""

from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.governance.codeowners import (
    CODEOWNERS_FILES,
    owner_lines,
    unguarded,
    with_block,
)
from dbt_contracts_gen.governance.waivers import WAIVERS_FOLDER
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.files import Folder, read_text
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.pending import FileChange
from dbt_contracts_gen.system.writing import editing_folder


class Owners(Struct, frozen=True):
    lines: tuple[str, ...]
    warnings: tuple[str, ...]
    changes: tuple[FileChange, ...]  # named from the repository's top
    lacks_only_waivers: bool  # as a block that an earlier release wrote


def codeowners(project_dir: Path | None, *, dry_run: bool) -> Owners:
    project = Project.open(project_dir, need_dbt=False)
    consumers, policy = project.consumers, project.policy
    if not consumers and not policy.approvers:
        fix = "declare a consumer in consumers/, or set `policy.approvers` in dcg.yml"
        fix += "; for the hub's owners, pass --hub" * bool(project.settings.hub)
        raise DcgError("there is nobody to name in CODEOWNERS", fix)
    repository = Repository.find(project.root)
    top = Folder(repository.top)
    with editing_folder(top, dry_run=dry_run) as pending:
        file = next((f for f in CODEOWNERS_FILES if top.read(f) is not None), "CODEOWNERS")
        lines = tuple(owner_lines(consumers, policy, repository.prefix, file))
        text = read_text(top, file) or ""
        pending.write(file, with_block(text, lines, repository.prefix, file))
    others = tuple(line for line in lines if f"/{WAIVERS_FOLDER} " not in line)
    lacks_only_waivers = others != lines and text == with_block(
        text, others, repository.prefix, file
    )
    return Owners(lines, tuple(unguarded(consumers, policy)), pending.changes(), lacks_only_waivers)
