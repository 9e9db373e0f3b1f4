"""Leave out each test and key of ours that the user has already written."""

from collections.abc import Mapping

from dbt_contracts_gen.dbt_project.written_tests import read_test
from dbt_contracts_gen.generation.merge.equal_tests import StandIn, covers
from dbt_contracts_gen.generation.merge.notes import Notes
from dbt_contracts_gen.generation.merge.statements import Place, Statement, statements, without
from dbt_contracts_gen.yamlio.data import Entry, children

Said = dict[str, Statement]


def without_repeats(
    node: Entry, place: Place, theirs: Mapping[str | None, Said], notes: Notes
) -> Entry:
    """`theirs` is what applies to this model or version, by column; None is the model level."""
    their_tests = [
        read_test(statement.value, column)
        for column, said in theirs.items()
        for label, statement in said.items()
        if label.startswith("tests.")
    ]
    their_key = [name for column, said in theirs.items() for name in _primary_key(said, column)]

    def trimmed(part: Entry, column: str | None) -> Entry:
        repeats = []
        for label, statement in statements(part).items():
            if label.startswith("tests."):
                ours = read_test(statement.value, column)
                if found := next((test for test in their_tests if covers(test, ours)), None):
                    repeats.append(statement)
                    notes.stand_ins[str(ours.name)] = StandIn(
                        notes.name, place.version, found.column, found.kind, found.name
                    )
            elif their_key and (our_key := _primary_key({label: statement}, column)):
                repeats.append(statement)  # dbt allows only one
                notes.compare_keys(place, their_key, our_key)
        return without(part, repeats)

    if not their_tests and not their_key:
        return node
    columns = [trimmed(column, column["name"]) for column in children(node, "columns")]
    return trimmed(node, None) | ({"columns": columns} if columns else {})


def _primary_key(said: Said, column: str | None) -> list[str]:
    keys = (s.value for label, s in said.items() if label.startswith("constraints.primary_key"))
    lists = ([column] if column else key.get("columns") or [] for key in keys)
    return [str(name) for names in lists for name in names]
