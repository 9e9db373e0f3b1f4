"""The state of a project's contracts, as lists that someone can work through."""

from collections.abc import Mapping

from msgspec import Struct

Row = Mapping[str, str | int | None]


class Listing(Struct, frozen=True):
    key: str  # in the JSON
    title: str
    rows: tuple[Row, ...]
    is_fault: bool = True


class Audit(Struct, frozen=True):
    listings: tuple[Listing, ...]

    @property
    def faults(self) -> int:
        return sum(len(listing.rows) for listing in self.listings if listing.is_fault)
