"""Cron expressions, by the moments that they stand for."""

import re

_SHORT = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_SPANS = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 7))
_DAYS, _MONTHS = "sun mon tue wed thu fri sat", "jan feb mar apr may jun jul aug sep oct nov dec"
_NUMBERS = {
    name: str(at) for at, name in (*enumerate(_DAYS.split()), *enumerate(_MONTHS.split(), 1))
}
_PART = re.compile(r"(?:[*?]|(\d\d?)(?:-(\d\d?))?)(?:/([1-9]\d?))?")
Moments = tuple[frozenset[int], ...]  # the minutes, hours, days, months and weekdays


def moments_of(cron: str) -> Moments | None:
    """None for anything but the five usual fields."""
    text = _SHORT.get(cron.strip().lower(), cron.lower())
    fields = re.sub(r"[a-z]+", lambda name: _NUMBERS.get(name[0], name[0]), text).split()
    if len(fields) != len(_SPANS):
        return None
    found = []
    for field, (low, high) in zip(fields, _SPANS, strict=True):
        values = set[int]()
        for part in map(_PART.fullmatch, field.split(",")):
            if part is None:
                return None
            last = part[2] or (high if part[3] else part[1] or high)
            values.update(range(int(part[1] or low), int(last) + 1, int(part[3] or 1)))
        found.append(values)
    found[-1] = {day % 7 for day in found[-1]}
    return tuple(map(frozenset, found))


def is_same_schedule(one: str, other: str) -> bool:
    return (moments_of(one) or one.split()) == (moments_of(other) or other.split())


def comes_later(was: str, now: str) -> bool | None:
    """Whether a delivery is later in its day, or is left out. None if the two cannot be ranked."""
    old, new = moments_of(was), moments_of(now)
    if not (old and new):
        return None
    if all(map(frozenset.issubset, old, new)):
        return False
    if all(map(frozenset.issubset, new, old)):
        return True
    is_once = all(len(values) == 1 for values in (*old[:2], *new[:2])) and old[2:] == new[2:]
    return (*new[1], *new[0]) > (*old[1], *old[0]) if is_once else None
