"""The share of some contracts' promises that is enforced: `python -m benchmarks.promises FOLDER...`

Each contract is lowered by itself for DuckDB, and its promises are counted as `dcg generate` does.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from dbt_contracts_gen.contracts.reading import read_contracts
from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.lowering import lower
from dbt_contracts_gen.model.project import ProjectFacts
from dbt_contracts_gen.settings.generate import GenerateSettings
from dbt_contracts_gen.system.files import Folder

# The first pattern that a gap matches gives its reason.
REASONS = {
    "no query can test it": "A service level that no query can test, such as availability",
    "it names no column": "A retention or a freshness that names no column of the contract",
    "no column|project has no": "A check on a column or a table that is not there",
    "it is prose": "Prose",
    "": "A check or a limit that we have no test for",
}


def reason_of(gap):
    return next(why for pattern, why in REASONS.items() if re.search(pattern, gap))


def count(folders):
    """The number of contracts, and their promises by reason; None for those that are enforced."""
    contracts = [one for folder in folders for one in read_contracts(Folder(folder), ["."])]
    reasons = Counter(
        one.gap and reason_of(one.gap)
        for contract in contracts
        for one in lower(
            [contract], ProjectFacts(), Target("duckdb"), GenerateSettings()
        ).enforcements
    )
    return len(contracts), reasons


def report(folders):
    contracts, reasons = count(folders)
    total, kept = sum(reasons.values()), reasons.pop(None, 0)
    head = (
        f"In {contracts} contracts, {kept} of {total} promises are enforced ({kept / total:.1%})."
    )
    rows = (f"| {why} | {number} |" for why, number in reasons.most_common())
    return "\n".join((head, "", "| Not enforced | Promises |", "|---|---|", *rows))


if __name__ == "__main__":
    print(report([Path(name).resolve() for name in sys.argv[1:]]))
