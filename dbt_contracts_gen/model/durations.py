"""Lengths of time as contracts write them: `PT6H`, `25h`, `3 months`, `daily`."""

import re
from datetime import timedelta

_DAY = 86_400
# A month is 30 days and a year 365, so that a duration never depends on when it starts.
_UNITS = {
    "ms millisecond": 0.001,
    "s sec second": 1,
    "m min minute": 60,
    "h hr hour": 3_600,
    "d day": _DAY,
    "w wk week": 7 * _DAY,
    "mo month": 30 * _DAY,
    "y yr year": 365 * _DAY,
}
_SECONDS = {name: seconds for names, seconds in _UNITS.items() for name in names.split()}
_ADVERBS = {"hourly": "1h", "daily": "1d", "weekly": "1w", "monthly": "1mo", "yearly": "1y"}
_NUMBER = r"\d{1,12}(?:\.\d+)?"
_ISO = (
    rf"p(?:(?P<y>{_NUMBER})y)?(?:(?P<mo>{_NUMBER})m)?(?:(?P<w>{_NUMBER})w)?(?:(?P<d>{_NUMBER})d)?"
    rf"(?:t(?:(?P<h>{_NUMBER})h)?(?:(?P<m>{_NUMBER})m)?(?:(?P<s>{_NUMBER})s)?)?"
)
_PART = rf"({_NUMBER})\s*([a-z]+)\s*"


def parse_duration(text: str) -> timedelta | None:
    """The duration, or None when the text is not one."""
    text = text.strip().lower()
    text = _ADVERBS.get(text, text)
    if iso := re.fullmatch(_ISO, text):
        parts = [(amount, unit) for unit, amount in iso.groupdict().items() if amount]
    else:
        parts = re.findall(_PART, text) if re.fullmatch(f"(?:{_PART})+", text) else []
    seconds = 0.0
    for amount, unit in parts:
        size = _SECONDS.get(unit) or _SECONDS.get(unit.removesuffix("s"))
        if size is None:
            return None
        seconds += float(amount) * size
    return timedelta(seconds=seconds) if parts and seconds < 1e12 else None


def is_same_period(one: timedelta, other: timedelta) -> bool:
    """Twelve months are a year, though we count 360 days for one and 365 for the other."""
    short, long = sorted((one, other))
    months, rest = divmod(short, timedelta(30))
    years, more = divmod(long - short, timedelta(5))
    return short == long or not (rest or more or years > months // 12)


def format_duration(duration: timedelta) -> str:
    seconds = duration.total_seconds()
    units = (("day", _DAY), ("hour", 3_600), ("minute", 60))
    unit, size = next(((u, s) for u, s in units if seconds and seconds % s == 0), ("second", 1))
    return f"{seconds / size:.15g} {unit}{'' if seconds == size else 's'}"
