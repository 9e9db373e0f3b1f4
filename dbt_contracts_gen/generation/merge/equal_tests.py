"""Whether a test that the user wrote already does the job of one of ours."""

from msgspec import Struct

from dbt_contracts_gen.compare.claims import claims_of
from dbt_contracts_gen.compare.implication import implies
from dbt_contracts_gen.dbt_project.known_tests import FILTERS, unquoted
from dbt_contracts_gen.dbt_project.manifest_promises import guarantees_of_test
from dbt_contracts_gen.dbt_project.written_tests import STRICTNESS, WrittenTest
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.promises import Guarantee, Promise
from dbt_contracts_gen.sql.refs import parse_ref
from dbt_contracts_gen.yamlio.data import Entry


class StandIn(Struct, frozen=True):
    """A test of the user's, as a manifest shows it, that keeps a promise in place of ours."""

    model: str  # or a source's table
    version: str | None
    column: str | None
    test: str  # the generic test, such as `not_null`
    name: str | None  # None: dbt makes the name up


def covers(theirs: WrittenTest, ours: WrittenTest) -> bool:
    is_as_strict = all(
        theirs.config.get(key, usual) == ours.config.get(key, usual)
        for key, usual in STRICTNESS.items()
    )
    if not (is_as_strict and _severity(theirs) in ("error", _severity(ours))):
        return False
    is_same = (theirs.kind, theirs.column) == (ours.kind, ours.column)
    if is_same and _arguments(theirs) == _arguments(ours):
        return True
    return "." in theirs.kind and _means_as_much(theirs, ours)


def _means_as_much(theirs: WrittenTest, ours: WrittenTest) -> bool:
    """For a package's test, which the gate takes for the same promise."""
    is_filtered = any(theirs.arguments.get(key) for key in FILTERS)
    held = [] if is_filtered or "{{" in repr(theirs.arguments) else _claims(theirs)
    wanted = _claims(ours) if held else []
    return bool(wanted) and all(any(implies(one, other) for one in held) for other in wanted)


def _claims(test: WrittenTest) -> list[Guarantee]:
    kind = test.kind.rpartition(".")[2]
    found = guarantees_of_test(kind, test.column, test.arguments, lambda name: (unquoted(name),))
    table = Interface("", None, promises=tuple(map(Promise, found or ())))
    claims = claims_of(table, None)
    return [] if any(claim.filters for claim in claims) else [claim.guarantee for claim in claims]


def _severity(test: WrittenTest) -> str:
    return str(test.config.get("severity", "error")).lower()


def _arguments(test: WrittenTest) -> Entry:
    """In one spelling."""
    if test.kind == "accepted_values" and isinstance(test.arguments.get("values"), list):
        return {"values": sorted(map(str, test.arguments["values"]))}
    if test.kind == "relationships" and (target := parse_ref(str(test.arguments.get("to")))):
        return test.arguments | {"to": target.name}
    return test.arguments
