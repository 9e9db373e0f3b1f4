"""The hub's CODEOWNERS, which is what keeps each project to its own folder."""

from dbt_contracts_gen.governance.consumers import check_approvers
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location


def hub_owner_lines(contents: Contents) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The lines, the widest first, and warnings of what they leave open."""
    if contents.hub_file is None:
        raise DcgError("nothing is published in the hub yet", "run `dcg hub publish`")
    keepers, lines, warnings = contents.hub_file.approvers, [], []
    with contents.shown_as_hub():
        check_approvers(keepers, Location(layout.HUB_FILE, ("approvers",)))
    if keepers:
        lines.append(f"* {' '.join(keepers)}")
    else:
        open_files = "the policies, new projects or CODEOWNERS itself"
        warnings.append(f"{layout.HUB_FILE} has no `approvers`, so no line guards {open_files}")
    contents.tree.load(map(layout.project_file, contents.projects))
    for name in contents.projects:
        profile = contents.profile(name)
        if approvers := profile and profile.owners:
            lines.append(f"/{layout.PROJECTS}/{name}/ {' '.join(approvers)}")
        else:
            warnings.append(f"{name} has no `hub.approvers`, so no line gives it its folder")
    return tuple(lines), tuple(warnings)
