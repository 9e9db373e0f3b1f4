"""Two macros of dbt_utils that mean what a star does, so that lineage needs no table's columns."""

import re
from collections.abc import Iterator
from typing import Any

from dbt_contracts_gen.sql.words import UNMENTIONED


class NoStar(Exception):
    """This call does more than a star can."""


def _star(*arguments: Any, **settings: Any) -> str:
    given = dict(zip(("from", "relation_alias", "except", "prefix"), arguments, strict=False))
    given |= settings
    if given.get("prefix") or given.get("suffix") or given.get("rename") or len(arguments) > 4:
        raise NoStar
    star = f"{given['relation_alias']}.*" if given.get("relation_alias") else "*"
    left_out = ", ".join(UNMENTIONED + name for name in _plain(given.get("except") or ()))
    return f"{star} except ({left_out})" if left_out else star


def _plain(names: Any) -> Iterator[str]:
    return (name for name in map(str, names) if re.fullmatch(r"\w+", name))


def _union_relations(relations: Any, *_arguments: Any, where: Any = None, **_settings: Any) -> str:
    condition = f" where {where}" if where else ""
    return " union all by name ".join(f"select * from {table}{condition}" for table in relations)


STARS = {"dbt_utils.star": _star, "dbt_utils.union_relations": _union_relations}
