"""Whether a test that the user wrote already does the job of one of ours."""

from msgspec import Struct

from dbt_contracts_gen.dbt_project.written_tests import STRICTNESS, WrittenTest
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
    is_same = (theirs.kind, theirs.column) == (ours.kind, ours.column)
    is_as_severe = _severity(theirs) in ("error", _severity(ours))
    return is_same and is_as_strict and is_as_severe and _arguments(theirs) == _arguments(ours)


def _severity(test: WrittenTest) -> str:
    return str(test.config.get("severity", "error")).lower()


def _arguments(test: WrittenTest) -> Entry:
    """In one spelling."""
    if test.kind == "accepted_values" and isinstance(test.arguments.get("values"), list):
        return {"values": sorted(map(str, test.arguments["values"]))}
    if test.kind == "relationships" and (target := parse_ref(str(test.arguments.get("to")))):
        return test.arguments | {"to": target.name}
    return test.arguments
