"""What `migrate`, `promote` and `retire` share."""

from collections.abc import Callable

from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.lifecycle.work import Refusal, Work
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.reports.remarks import remarks_text
from dbt_contracts_gen.yamlio.positions import located_errors


def carry_out(
    project: Project, model: str, step: Callable[[Work], str], *, dry_run: bool
) -> Edited:
    """One step in a version's life. It is planned in memory, and then written whole."""
    notes: list[str] = []
    try:
        with project.editing(dry_run=dry_run) as pending, located_errors(pending):
            work = Work(project, pending, model, notes)
            summary = step(work)
            remarks = remarks_text(work.remarks, pending)
    except Refusal as refusal:
        return Edited((), str(refusal), tuple(notes), refused=True)
    return Edited(pending.changes(), summary, tuple(notes), remarks)
