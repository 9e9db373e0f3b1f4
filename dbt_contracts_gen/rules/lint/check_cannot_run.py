"""A quality check or a rule is written in a way that the warehouse cannot run, or may not.

Examples are a query that is only a condition, one that returns several columns, and a check on a
column that the contract lacks. It is listed as not enforced. Where the fault is certain, no test is
written. Where it is only likely, the test is written, and `dbt build` has the last word.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

CHECK_CANNOT_RUN: AnyRule = Rule("check-cannot-run", severity=Severity.WARNING, doc=__doc__)
