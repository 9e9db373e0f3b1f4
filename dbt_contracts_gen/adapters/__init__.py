"""What differs between warehouses: one table an adapter. No I/O."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.model.errors import DcgError, suggest

DEFAULT_ADAPTER = "duckdb"  # for a new project, and for a contract that belongs to none
STANDARD_SQL = "postgres"  # whose spellings a warehouse with no table gets
# The generated macros list the warehouses in this order. A new module in `tables` follows these.
_ORDER = "duckdb postgres snowflake bigquery databricks redshift trino clickhouse sqlserver"


@cache
def all_adapters() -> tuple[Adapter, ...]:
    found = (module.name for module in iter_modules([f"{__path__[0]}/tables"]))
    names = dict.fromkeys((*_ORDER.split(), *found))
    modules = (import_module(f"{__name__}.tables.{name}") for name in names)
    return tuple(adapter for module in modules for adapter in getattr(module, "ADAPTERS", ()))


@cache
def find_adapter(name: str) -> Adapter | None:
    """By dbt's name for it, or by a contract's server type."""
    name = name.lower()
    return next((a for a in all_adapters() if name == a.name or name in a.aliases), None)


def get_adapter(name: str) -> Adapter:
    if adapter := find_adapter(name):
        return adapter
    known = (adapter.name for adapter in all_adapters())
    raise DcgError(f"there is no type table for the adapter `{name}`", suggest(name, known))
