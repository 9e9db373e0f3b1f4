"""Edits that may change what a model gives, though its rendered SQL does not show them."""

from collections.abc import Iterator, Sequence

from dbt_contracts_gen.model.graph import Node, words
from dbt_contracts_gen.sql.jinja.warehouse import schema_of
from dbt_contracts_gen.sql.render import Rendering
from dbt_contracts_gen.sql.words import tokens


def doubts(
    was: Rendering | None, now: Rendering, functions: set[str], moved: Sequence[Node]
) -> Iterator[str]:
    """`functions` were edited, and the parents in `moved` are in another schema now."""
    if was and now.skips_an_edit(was):
        yield "a branch of its Jinja was edited that runs only with other variables or tables"
    sql = " ".join(variant.sql for variant in now.variants)
    for name in sorted(functions and functions & words(sql)):
        yield f"it calls the function {name}, whose definition was edited"
    for parent in moved:
        if any(word[0] == "'" and schema_of(parent) in word for word in tokens(sql)):
            yield f"it writes the address of {parent.label} into a value, and that has changed"
