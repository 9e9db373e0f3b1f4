"""A length of time could be minutes or months.

`1M` is a month in some tools and a minute in others, and so is `1m` as a retention or a notice
period. It is read as neither, so nothing enforces it. Write `1 month` or `1 minute`.
"""

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.rules import AnyRule, Rule

DURATION_UNCLEAR: AnyRule = Rule("duration-unclear", severity=Severity.WARNING, doc=__doc__)


def unclear_finding(subject: str, text: str, at: Location) -> Finding:
    amount = text.strip()[:-1].strip()
    message = f"the {subject} `{text}` could be months or minutes, so nothing enforces it"
    return DURATION_UNCLEAR.finding(message, f"write `{amount} months` or `{amount} minutes`", at)
