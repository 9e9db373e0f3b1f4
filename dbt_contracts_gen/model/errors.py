"""The one error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches

from dbt_contracts_gen.model.location import Location


class DcgError(Exception):
    """We could not run or decide. The command line prints it and exits with 2."""

    def __init__(self, cause: str, fix: str, at: Location | None = None) -> None:
        super().__init__(cause, fix, at)
        self.cause = cause
        self.fix = fix
        self.at = at

    def __str__(self) -> str:
        place = f"{self.at}: " if self.at else ""
        return f"{place}error: {self.cause}\n  help: {self.fix}"


def closest(word: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The known word that `word` is most likely a misspelling of."""
    by_folded = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(word.lower(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str]) -> str:
    """A fix for an unknown word: the nearest known one, or else the list."""
    choices = sorted(known)
    if match := closest(word, choices):
        return f"did you mean `{match}`?"
    shown = ", ".join(choices[:30]) + (", ..." if len(choices) > 30 else "")
    return f"use one of: {shown}" if choices else "remove it"
