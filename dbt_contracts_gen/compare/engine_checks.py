"""A block of Soda or dbt checks is kept for as long as all that it says still holds."""

from collections.abc import Callable

from dbt_contracts_gen.compare.claim_index import Claims
from dbt_contracts_gen.compare.claims import Claim, claims_of
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.promises import EngineCheck, Promise
from dbt_contracts_gen.model.records import replace


class Meanings:
    """What one side says once its blocks are read, of its own table and of those that they name."""

    def __init__(
        self, table: Interface, adapter: str | None, follows: Callable[[Claim, Claims], bool]
    ) -> None:
        self._table, self._adapter, self._follows = table, adapter, follows
        self._has_derived = any(promise.derived for promise in table.promises)
        self._held: dict[str | None, Claims] = {}

    def hold(self, claim: Claim) -> bool:
        block = claim.source
        if not isinstance(block, EngineCheck):
            return self._has_derived and self._follows(claim, self._about(None))
        return bool(block.parts) and all(
            self._follows(one, self._about(name))
            for name, part in block.parts
            for one in self._claims(name, (part,))
        )

    def _about(self, name: str | None) -> Claims:
        if name not in self._held:
            parts = (part for block in self._table.engine_checks for part in block.parts)
            named = tuple(promise for table, promise in parts if table == name)
            self._held[name] = Claims(self._claims(name, named if name else self._table.promises))
        return self._held[name]

    def _claims(self, name: str | None, promises: tuple[Promise, ...]) -> list[Claim]:
        columns = () if name else self._table.columns
        return claims_of(replace(self._table, columns=columns, promises=promises), self._adapter)
