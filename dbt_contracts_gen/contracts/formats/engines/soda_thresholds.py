"""SodaCL's thresholds: `> 0`, `< 5%`, `between 1 and 9`, and the `when` of an alert."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from dbt_contracts_gen.contracts.formats.engines.parts import Faulty
from dbt_contracts_gen.model.promises import Interval, Threshold

_NUMBER = r"([-+]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})) ?%?"
_COMPARISON = re.compile(rf"(<=|>=|!=|<>|=|<|>) ?{_NUMBER}")
_BETWEEN = re.compile(rf"(not )?between ([\[(]?){_NUMBER} and {_NUMBER}([\])]?)")


def conditions(inline: str, config: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each condition after its kind: `pass` is what must hold, `fail` and `warn` what must not."""
    if inline:
        yield "pass", inline
    for kind in ("fail", "warn"):
        if kind in config:
            words = str(config[kind]).split()
            if words[:1] != ["when"]:
                raise Faulty(f"its `{kind}` does not start with `when`")
            yield kind, " ".join(words[1:])
    if not (inline or config.keys() & {"fail", "warn"}):
        raise Faulty("it has no threshold")


def threshold_of(kind: str, text: str) -> Threshold:
    return _threshold(text) if kind == "pass" else _opposite(_threshold(text))


def allows_none(threshold: Threshold, *, percent: bool) -> bool:
    """Whether a count, or its share, passes only when it is zero."""
    interval = threshold.interval
    if threshold.outside or interval.minimum not in (None, 0) or interval.exclusive_minimum:
        return False
    if interval.exclusive_maximum:
        return interval.maximum == 1 and not percent
    return interval.maximum == 0


def _threshold(text: str) -> Threshold:
    if found := _BETWEEN.fullmatch(text):
        low, high = Decimal(found[3]), Decimal(found[4])
        if low > high:
            raise Faulty(f"no number is {text}")
        return Threshold(Interval(low, high, found[2] == "(", found[5] == ")"), bool(found[1]))
    if not (found := _COMPARISON.fullmatch(text)):
        raise Faulty(f"`{text}` is no threshold")
    sign, number = found[1], Decimal(found[2])
    if sign in ("=", "!=", "<>"):
        return Threshold(Interval(number, number), sign != "=")
    if sign[0] == ">":
        return Threshold(Interval(minimum=number, exclusive_minimum=sign == ">"))
    return Threshold(Interval(maximum=number, exclusive_maximum=sign == "<"))


def _opposite(threshold: Threshold) -> Threshold:
    one = threshold.interval
    if one.maximum is None:
        return Threshold(Interval(maximum=one.minimum, exclusive_maximum=not one.exclusive_minimum))
    if one.minimum is None:
        return Threshold(Interval(minimum=one.maximum, exclusive_minimum=not one.exclusive_maximum))
    return Threshold(one, not threshold.outside)
