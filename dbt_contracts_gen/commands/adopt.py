"""`dcg adopt`: import, generate and prove, with each model left as it is."""

from collections.abc import Sequence

from dbt_contracts_gen.adoption.adopt import Adopter
from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.commands.generate import generated_in
from dbt_contracts_gen.commands.import_contracts import ImportRequest, catalog_for, write_contracts
from dbt_contracts_gen.lifecycle.importing import Importer
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.project.project import Project

_NEXT = "Next: run `dbt build`, then commit the contracts together with the other files."


def adopt(request: ImportRequest, exclude: Sequence[str], *, dry_run: bool) -> Edited:
    project = Project.open(request.project_dir)
    with project.editing(dry_run=dry_run) as pending:
        importer = Importer(
            project, project.production_parser().whole(project.tree), catalog_for(request, project)
        )
        adopter, notes = Adopter(project, importer), importer.notes
        names = adopter.choose(request.names, exclude, everything=request.everything)
        found = [contract for name in names for contract in adopter.contracts(name)]
        if not found and not importer.catalog and any("passed over" in note for note in notes):
            cause = "the columns' types are in neither the models' YAML nor a catalog"
            raise DcgError(cause, "run `dbt build` and `dbt docs generate`, or pass --catalog")
        write_contracts(pending, found, request.standard, project, notes)
        if not (files := [change.path for change in pending.changes()]):
            return Edited((), "nothing to adopt", tuple(notes))
        summary, remarks = generated_in(pending, project, files, prove=True)
    return Edited(pending.changes(), f"{summary}\n{_NEXT}", tuple(notes), remarks)
