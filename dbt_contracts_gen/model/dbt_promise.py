"""A promise as a dbt project keeps it."""

from dataclasses import dataclass

from dbt_contracts_gen.model.promises import Promise

# Tolerances: of a test that never fails, and what is added for one that counts in its own way.
ANY_NUMBER_OF_ROWS, OWN_COUNT = 10**12, 4 * 10**11
# Kinds of `Opaque` guarantee.
SINGULAR_TEST = "singular test"
PROSE = "text"


@dataclass(frozen=True, slots=True)
class DbtPromise(Promise):
    checked: bool = True  # false for a constraint that the warehouse or a view ignores
    generated: bool = False  # one of our own tests, so it stands for a contract's words
    tolerance: int = 0  # failing rows that the test lets through
