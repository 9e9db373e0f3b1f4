"""dcg.yml. The text under each field is published in the JSON Schema and the reference."""

from typing import Annotated

from msgspec import Meta, Struct, field

from dbt_contracts_gen.settings.check import CheckSettings
from dbt_contracts_gen.settings.databases import DatabaseSettings
from dbt_contracts_gen.settings.generate import GenerateSettings
from dbt_contracts_gen.settings.health import HealthSettings
from dbt_contracts_gen.settings.hub import HubSettings
from dbt_contracts_gen.settings.impact import ImpactSettings
from dbt_contracts_gen.settings.policy import PolicySettings
from dbt_contracts_gen.settings.registry import RegistrySettings

SETTINGS_FILE = "dcg.yml"


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Every setting is optional. Paths are relative to the dbt project."""

    contracts: str | tuple[str, ...] = "contracts"
    """The folders or files that hold the contracts."""
    adapter: str | None = None
    """Default: the dbt profile's, else the contract's server type."""
    dbt_version: str | None = None
    """The dbt release to write for, such as `1.9`. Default: as last time, or the installed one."""
    templates: str = ".dcg/templates"
    """A file here replaces the built-in template with the same path."""
    generate: GenerateSettings = field(default_factory=GenerateSettings)
    check: CheckSettings = field(default_factory=CheckSettings)
    policy: PolicySettings = field(default_factory=PolicySettings)
    impact: ImpactSettings = field(default_factory=ImpactSettings)
    health: HealthSettings = field(default_factory=HealthSettings)
    registry: RegistrySettings = field(default_factory=RegistrySettings)
    databases: tuple[DatabaseSettings, ...] = ()
    """Databases of applications, whose SQL migrations must keep a contract."""
    hub: Annotated[str, Meta(pattern=r"\S")] | HubSettings | None = None

    @property
    def contract_paths(self) -> tuple[str, ...]:
        paths = (self.contracts,) if isinstance(self.contracts, str) else self.contracts
        return tuple(path.replace("\\", "/") for path in paths)
