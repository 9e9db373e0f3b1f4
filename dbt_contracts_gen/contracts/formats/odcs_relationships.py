"""ODCS relationships, in shorthand (`orders.id`) or by id (`file.yaml#/schema/a/properties/b`)."""

from collections.abc import Iterator

from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.odcs_properties import required_name
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.formats.table import TableBuilder
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location


def read_relationships(
    node: ContractNode, table: TableBuilder, root: ContractNode, documents: Documents
) -> None:
    for relationship, own in _relationships(node, ()):
        at = relationship.at
        written = relationship.words("to")
        targets = [_names(text, root, documents, at) for text in written]
        listed = [_names(text, root, documents, at) for text in relationship.words("from")]
        sources = [own] if own else [names[1:] or names for names in listed]
        if len(own) == 1 and len(targets) > 1:
            fix = "move it to the table's `relationships`, with a `from` list of the same length"
            raise DcgError("one column cannot refer to several at once", fix, at)
        if not targets or len(sources) != len(targets):
            fix = "give `from` and `to` the same number of columns"
            raise DcgError("this relationship's two sides do not match", fix, at)
        if any(len(s) != 1 for s in sources) or any(len(target) != 2 for target in targets):
            table.promise(p.Opaque("nested or unresolved reference", ", ".join(written)), at)
        elif len({target[0] for target in targets}) > 1:
            raise DcgError("`to` names more than one table", "write one relationship each", at)
        else:
            columns = tuple(table.require(source[0], at).name for source in sources)
            table.promise(p.Reference(columns, targets[0][0], tuple(t[1] for t in targets)), at)


def _relationships(
    node: ContractNode, path: tuple[str, ...]
) -> Iterator[tuple[ContractNode, tuple[str, ...]]]:
    yield from ((relationship, path) for relationship in node.listed("relationships"))
    for child in node.listed("properties"):
        if child.data.keys() & {"relationships", "properties", "items"}:
            yield from _relationships(child, (*path, required_name(child)))
    if node.data.get("items"):
        yield from _relationships(node.child("items"), (*path, p.ITEMS))


def _names(text: str, root: ContractNode, documents: Documents, at: Location) -> tuple[str, ...]:
    """The table's name and the column's, or nothing if they cannot be found."""
    file, _, pointer = text.strip().rpartition("#")
    if "/" not in pointer:
        return tuple(pointer.split("."))
    try:
        node = documents.load(file, at) if file else root
    except DcgError:
        return ()
    steps = pointer.strip("/").split("/")
    names = []
    for key, wanted in zip(steps[::2], steps[1::2], strict=False):
        found = (n for n in node.listed(key) if wanted in (n.prose("id"), n.prose("name")))
        if (child := next(found, None)) is None:
            return ()
        node = child
        names.append(required_name(node))
    return tuple(names)
