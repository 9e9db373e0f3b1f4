"""What a merge has to tell the user about one entry."""

from typing import Any

from msgspec import Struct, field

from dbt_contracts_gen.generation.merge.equal_tests import StandIn
from dbt_contracts_gen.generation.merge.record import RECORDS_FOLDER
from dbt_contracts_gen.generation.merge.statements import Place, Statement
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.rules import AnyRule
from dbt_contracts_gen.rules.generate.column_not_in_contract import COLUMN_NOT_IN_CONTRACT
from dbt_contracts_gen.rules.generate.hand_edit import HAND_EDIT
from dbt_contracts_gen.rules.generate.lost_on_versions import LOST_ON_VERSIONS
from dbt_contracts_gen.rules.generate.own_value_kept import OWN_VALUE_KEPT
from dbt_contracts_gen.rules.generate.record_missing import RECORD_MISSING
from dbt_contracts_gen.rules.generate.text_commented_out import TEXT_COMMENTED_OUT
from dbt_contracts_gen.rules.generate.value_overridden import VALUE_OVERRIDDEN
from dbt_contracts_gen.yamlio.splice.writer import Writer


def users_value_stays(label: str) -> bool:
    """Words about the data are the user's to choose. What dbt builds is the contract's."""
    is_meta = label.startswith(("meta.", "owner.")) and label != "meta.data_contract"
    return is_meta or label in ("description", "include", "exclude")


class Notes(Struct, frozen=True):
    name: str
    at: Location
    findings: list[Finding] = field(default_factory=list)
    stand_ins: dict[str, StandIn] = field(default_factory=dict)  # by the name of our test

    def hand_edit(self, place: Place, label: str, typed: Statement | None, *, sure: bool) -> None:
        if typed is None:
            what = "was deleted by hand, and is back" if sure else "was missing, and is back"
        else:
            cause = "was edited by hand" if sure else "may have been edited by hand"
            what = f"{cause}; the contract replaces `{_shown(typed.value)}`"
        fix = "make the change in the contract, and generate again"
        self._add(HAND_EDIT, place, f"`{label}` {what}", fix, typed)

    def description_taken_over(self, place: Place, typed: Statement) -> None:
        message = "the description was edited by hand, so it no longer follows the contract"
        self._add(
            HAND_EDIT, place, message, "delete it to get the contract's description back", typed
        )

    def overridden(self, place: Place, label: str, theirs: Statement, ours: Any) -> None:
        message = (
            f"the contract changes `{label}` from `{_shown(theirs.value)}` to `{_shown(ours)}`"
        )
        fix = "your line stays as a comment; delete it, or change the contract"
        self._add(VALUE_OVERRIDDEN, place, message, fix, theirs)

    def commented_out(self, place: Place) -> None:
        message = "is in no contract any more, so what you added to it is now a comment"
        self._add(TEXT_COMMENTED_OUT, place, message, "move it or delete it")

    def compare_kept(self, place: Place, label: str, theirs: Statement, ours: Any) -> None:
        typed, ours = str(theirs.value), str(ours)
        if "{" not in typed + ours and typed.split() != ours.split():
            message = f"`{label}` differs from the contract's, and yours is the one that dbt shows"
            fix = "delete it here to use the contract's, or make the two agree"
            self._add(OWN_VALUE_KEPT, place, message, fix, theirs, Severity.INFO)

    def doc_block_kept(self, place: Place) -> None:
        message = "the contract's description changed, and dbt shows your doc block"
        self._add(OWN_VALUE_KEPT, place, message, "edit the doc block too", None, Severity.INFO)

    def record_missing(self) -> None:
        message = "dcg wrote this entry, but its record is gone, so every line now counts as yours"
        fix = f"restore {RECORDS_FOLDER}/ from git, and make sure that .gitignore does not hide it"
        self._add(RECORD_MISSING, Place(), message, fix)

    def compare_keys(self, place: Place, theirs: list[str], ours: list[str]) -> None:
        if {name.strip('"`') for name in theirs} != {name.strip('"`') for name in ours}:
            message = f"your primary key ({', '.join(theirs)}) is not the contract's"
            fix = f"delete your constraint, so that ({', '.join(ours)}) can be written"
            self._add(OWN_VALUE_KEPT, place, message, fix)

    def column_left_out(self, place: Place) -> None:
        message = "is described here but is in no contract, so no version has it or runs its tests"
        self._add(COLUMN_NOT_IN_CONTRACT, place, message, "add it to the contract, or delete it")

    def column_in_the_way(self, place: Place) -> None:
        message = "is described here but is not in the contract, and dbt will enforce it too"
        self._add(COLUMN_NOT_IN_CONTRACT, place, message, "add it to the contract, or delete it")

    def lost_on_versions(self, key: str) -> None:
        fix = "set `versioned: false` under the contract's `dbt` key"
        self._add(LOST_ON_VERSIONS, Place(), f"dbt ignores `{key}` on a versioned model", fix)

    def _add(
        self,
        rule: AnyRule,
        place: Place,
        message: str,
        fix: str,
        statement: Statement | None = None,
        severity: Severity | None = None,
    ) -> None:
        at, version, column = self.at, place.version, place.column
        at = at.child("versions", ("v", version)) if version else at
        at = at.child("columns", ("name", column)) if column else at
        at = at.child(*statement.path) if statement else at
        subject = ".".join(filter(None, (str(ModelVersion(self.name, version)), column)))
        message = f"{subject}{' ' if message.startswith('is ') else ': '}{message}"
        finding = rule.finding(message, fix, at, model=self.name, version=version, column=column)
        finding = replace(finding, severity=severity or rule.severity)
        if finding not in self.findings:
            self.findings.append(finding)


def _shown(value: Any) -> str:
    return Writer().inline(value, in_flow=False)
