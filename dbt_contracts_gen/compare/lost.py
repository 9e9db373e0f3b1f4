"""What one version of a model promises of its rows, and another does not."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import structs

from dbt_contracts_gen.compare import changes as c
from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost, ValuesChanged
from dbt_contracts_gen.compare.guarantees import diff_guarantees
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.sql.words import replace_words


def lost_guarantees(
    old: Interface, new: Interface, renames: Mapping[str, str], gone: Iterable[str], adapter: str
) -> list[str]:
    """In words, under the old names. A promise about a column that is `gone` goes with it."""
    back = {now.lower(): was for was, now in renames.items()}
    as_old = replace(
        new,
        columns=tuple(
            replace(col, name=back.get(col.name.lower(), col.name)) for col in new.columns
        ),
        promises=tuple(
            replace(one, guarantee=_renamed(one.guarantee, back)) for one in new.promises
        ),
    )
    removed = [
        c.ColumnRemoved(model=old, at=None, column=(name,), deprecation_date=None, renamed_to=None)
        for name in gone
    ]
    lost = []
    for change in diff_guarantees(old, as_old, removed, adapter):
        if isinstance(change, GuaranteeLost) and not change.is_advisory:
            lost.append(str(change.before))
        elif isinstance(change, ValuesChanged) and change.added:
            lost.append(f"{p.dotted(change.column)} is never {listed(change.added)}")
    return lost


def _renamed(guarantee: p.Guarantee, names: Mapping[str, str]) -> p.Guarantee:
    def column(written: Any) -> Any:
        """A name, or a path that starts with one."""
        if isinstance(written, tuple):
            return (column(written[0]), *written[1:])
        return names.get(written.lower(), written)

    changes: dict[str, Any] = {}
    for key in guarantee.__struct_fields__:
        if not (value := getattr(guarantee, key)):
            continue
        if key in ("column", "window_column"):
            changes[key] = column(value)
        elif key == "columns":
            changes[key] = tuple(map(column, value))
        elif key in ("expression", "query"):
            changes[key] = replace_words(value, names)
    return structs.replace(guarantee, **changes)
