"""Version numbers: a contract's semantic version, and a dbt model's."""

import re
from decimal import Decimal
from enum import IntEnum

from msgspec import Struct

_SEMVER = re.compile(r"[vV]?(\d{1,30})(?:\.(\d{1,30}))?(?:\.(\d{1,30}))?(?:-([^+\s]+))?(?:\+\S+)?")
_NUMBER = re.compile(r"\d{1,20}(?:\.\d{1,7})?")


class Bump(IntEnum):
    NONE = 0
    PATCH = 1
    MINOR = 2
    MAJOR = 3

    def __str__(self) -> str:
        return self.name.lower()


class SemVer(Struct, frozen=True, order=True):
    major: int
    minor: int
    patch: int
    released: bool = True  # false for `1.0.0-rc.1`, which comes before `1.0.0`

    def bump_to(self, later: "SemVer") -> Bump:
        if later.major != self.major:
            return Bump.MAJOR
        if later.minor != self.minor:
            return Bump.MINOR
        return Bump.NONE if later == self else Bump.PATCH

    def bumped(self, bump: Bump) -> str:
        if bump is Bump.MAJOR:
            return f"{self.major + 1}.0.0"
        if bump is Bump.MINOR:
            return f"{self.major}.{self.minor + 1}.0"
        return f"{self.major}.{self.minor}.{self.patch + (bump is Bump.PATCH)}"


def parse_version(text: str | None) -> SemVer | None:
    found = _SEMVER.fullmatch((text or "").strip())
    if not found:
        return None
    return SemVer(int(found[1]), int(found[2] or 0), int(found[3] or 0), not found[4])


def dbt_version(value: str | float | None) -> str | None:
    """One spelling for a model's version, which dbt may hold as 1, 1.0 or "1"."""
    if value is None or value == "":
        return None
    text = str(value)
    return f"{Decimal(text).normalize():f}" if _NUMBER.fullmatch(text) else text


def version_order(version: str | None) -> tuple[int, Decimal, str]:
    """Sorts no version first, then numbers by value, then text."""
    if version is None:
        return 0, Decimal(0), ""
    return (1, Decimal(version), "") if _NUMBER.fullmatch(version) else (2, Decimal(0), version)
