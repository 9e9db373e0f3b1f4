"""A break that was made in a model's SQL alone, as the same change to its contract."""

from dbt_contracts_gen import sql
from dbt_contracts_gen.lifecycle.family import Version
from dbt_contracts_gen.lifecycle.shaping import Shape
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.project.project import Project


def shape_of_query(
    project: Project, base: Project, before: Version, edited: Version, asked: Shape
) -> Shape:
    """What the query has done already, and the contract has yet to say."""
    path = edited.file.path if edited.file else ""
    if (
        not (path and before.file)
        or project.text(path).split() == base.text(before.file.path).split()
    ):
        return Shape()
    graph = project.graph_of_files
    node = next((n for n in graph.tables.get(edited.interface.name, ()) if n.file == path), None)
    outputs = sql.Outputs(graph)
    if node is None or not (output := outputs.of(node)).is_whole:
        return Shape()
    given = {name.lower(): type_ for name, type_ in output.types.items()}
    promised = {column.name.lower(): column for column in edited.interface.columns}
    unedited = {
        c.name.lower() for c in before.interface.columns if promised.get(c.name.lower()) == c
    }
    if promised.keys().isdisjoint(given):  # a placeholder
        return Shape()
    gone = [c.name for name, c in promised.items() if name in unedited and name not in given]
    gone = [name for name in gone if name.lower() not in output.conditions]
    new = [name for name in given if name not in promised]
    renames = {old: to for old, to in asked.renames.items() if old in gone and to.lower() in new}
    gone = [name for name in gone if name not in renames]
    new = [name for name in new if name not in map(str.lower, renames.values())]
    if len(gone) == len(new) == 1 and gone[0] not in asked.drops:
        renames[gone.pop()] = new.pop()
    if new and (gone or renames):
        cause = f"the query gives {listed(new)}, which the contract does not list"
        raise DcgError(
            cause,
            "add it to the contract, or say what it was with --rename OLD=NEW",
            Location(path),
        )
    types, adapter = {}, project.adapter
    declared = (
        (name, c.written_type or (str(c.type) if c.type else None))
        for name, c in promised.items()
        if name in unedited
    )
    node = replace(node, declared=tuple(declared), has_dbt_contract=edited.interface.enforced)
    for name in (m.column for m in outputs.misfits(node) if m.kind == "type"):
        column, type_ = promised[name].name, given.get(name)
        if not (text := asked.types.get(column) or (type_ and adapter.render(type_))):
            cause = f"the query gives {column} another type than the contract does"
            raise DcgError(cause, f"say which, with --retype {column}=TYPE", Location(path))
        types[column] = text
    return Shape(renames, tuple(gone), types)
