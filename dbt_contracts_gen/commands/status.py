"""`dcg status`: every version, its date and its readers."""

from collections.abc import Sequence
from datetime import date

from dbt_contracts_gen.lifecycle import status as timeline
from dbt_contracts_gen.model.timeline import VersionStatus
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.yamlio.positions import located_errors


def status(
    project: Project, models: Sequence[str], today: date
) -> tuple[list[VersionStatus], list[str]]:
    """With notes on what could not be looked at."""
    notes: list[str] = []
    with located_errors(project.tree):
        return timeline.status(project, models, today, notes), notes
