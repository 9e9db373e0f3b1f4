"""The state of a project's contracts, as lists that someone can work through."""

from collections.abc import Mapping
from dataclasses import dataclass

Row = Mapping[str, str | int | None]


@dataclass(frozen=True, slots=True)
class Listing:
    key: str  # in the JSON
    title: str
    rows: tuple[Row, ...]
    is_fault: bool = True


@dataclass(frozen=True, slots=True)
class Audit:
    listings: tuple[Listing, ...]

    @property
    def faults(self) -> int:
        return sum(len(listing.rows) for listing in self.listings if listing.is_fault)
