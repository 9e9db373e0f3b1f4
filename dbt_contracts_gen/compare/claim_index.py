"""Claims filed by what they are about, so that a wide table is not compared pair by pair."""

import re
from collections.abc import Iterable, Iterator

from dbt_contracts_gen.compare.claims import Claim
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.dbt_promise import SINGULAR_TEST


class Claims:
    def __init__(self, claims: Iterable[Claim] = ()) -> None:
        self._all: list[Claim] = []
        self._places: dict[object, list[int]] = {}
        for claim in claims:
            self.add(claim)

    def __iter__(self) -> Iterator[Claim]:
        return iter(self._all)

    def add(self, claim: Claim) -> None:
        for topic in _topics(claim.guarantee):
            self._places.setdefault(topic, []).append(len(self._all))
        self._all.append(claim)

    def near(self, claim: Claim) -> list[Claim]:
        """In their order. Only these can imply it, or follow from it."""
        places = {at for topic in _topics(claim.guarantee) for at in self._places.get(topic, ())}
        return [self._all[at] for at in sorted(places)]


def _topics(guarantee: p.Guarantee) -> Iterable[object]:
    if isinstance(guarantee, p.RowRule):  # one comparison implies another of the same left side
        return [re.split(r" (?:[<>]=?|=|<>) ", guarantee.expression)[0]]
    is_singular = isinstance(guarantee, p.Opaque) and guarantee.kind.startswith(SINGULAR_TEST)
    if is_singular or isinstance(guarantee, p.SqlCheck):
        return [None]
    return p.columns_of(guarantee) or [None]
