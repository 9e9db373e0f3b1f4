"""What the base branch says about each model: is it released, and who reads it."""

from collections.abc import Sequence

from dbt_contracts_gen.compare.changes import protects_writers
from dbt_contracts_gen.compare.contracts import interfaces_of, pair_contracts
from dbt_contracts_gen.dbt_project.manifest_nodes import ManifestNode
from dbt_contracts_gen.dbt_project.manifest_pair import ManifestPair, readings
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import dbt_version, version_order
from dbt_contracts_gen.policy.bumps import is_major_step
from dbt_contracts_gen.policy.standing import DRAFT, PRERELEASE, Standing, Standings
from dbt_contracts_gen.settings.check import CheckSettings

_UNREAD = "its contract declares no consumers, nothing refs it, and the major version is bumped"


def standings_of(
    before: Sequence[Contract],
    after: Sequence[Contract],
    manifests: ManifestPair | None,
    settings: CheckSettings,
    *,
    may_be_unread: bool = True,
) -> Standings:
    protect_all = settings.protect == "both"
    nodes = _nodes(manifests)
    read = list(readings(manifests.base, list(nodes.values()))) if manifests else []
    wanted = (r for r in read if _is_ahead(r.model.v, r.model.latest_version))
    pinned = {(r.model.name, r.model.v) for r in wanted if r.is_pinned}
    read_models = {reading.model.name for reading in read}
    standings: dict[tuple[str | None, str | None], Standing] = {
        key: Standing(
            _why_free(node, key in pinned or _is_announced(node, nodes)),
            protect_all,
            node.tags or (),
            (node.file, node.properties_file or node.file),
            settings.guard == "published" and not (node.data_contract or _is_public(node)),
        )
        for key, node in nodes.items()
    }
    bumped = {old.file for old, new in pair_contracts(before, after) if is_major_step(old, new)}
    owners = (contract for contract in before for _ in contract.interfaces)
    for contract, model in zip(owners, interfaces_of(before), strict=True):
        key = model.name, model.version
        known = standings.get(key, Standing())
        is_unread = may_be_unread and model.keys.consumers == () and model.name not in read_models
        free = DRAFT if contract.is_draft and key not in pinned else None
        standings[key] = replace(
            known,
            free_because=_UNREAD if is_unread and contract.file in bumped else free,
            protects_writers=_protects_writers(model, protect_all),
            tags=(*known.tags, *model.tags, *contract.tags),
            files=(*known.files, contract.file),
            is_internal=False,
        )
    for old, new in pair_contracts(before, after):
        standings[None, new.file] = Standing(
            DRAFT if old.is_draft else None, False, old.tags, (old.file,)
        )
    return standings


def _nodes(manifests: ManifestPair | None) -> dict[tuple[str, str | None], ManifestNode]:
    """A model that the base branch has is selected by its tags and path there."""
    sides = (manifests.head, manifests.base) if manifests else ()
    families = (family for manifest in sides for family in manifest.models.values())
    return {(node.name, node.v): node for family in families for node in family}


def _is_public(node: ManifestNode) -> bool:
    return (node.access or node.settings.access) == "public"


def _is_announced(node: ManifestNode, nodes: dict[tuple[str, str | None], ManifestNode]) -> bool:
    """The latest version has a deprecation date, so its readers were told to move on."""
    latest = nodes.get((node.name, dbt_version(node.latest_version)))
    return bool(node.data_contract is None and latest and latest.deprecation_date)


def _why_free(node: ManifestNode, is_pinned: bool) -> str | None:
    if is_pinned:
        return None
    if (contract := node.data_contract) is not None:
        stated = Contract("", None, "", Standard.ODCS, status=str(contract.get("status")).lower())
        return DRAFT if stated.is_draft else None
    return PRERELEASE if _is_ahead(node.v, node.latest_version) else None


def _is_ahead(version: str | None, latest: object) -> bool:
    return latest is not None and version_order(version) > version_order(str(latest))


def _protects_writers(model: Interface, by_default: bool) -> bool:
    return protects_writers(model) or (by_default and not model.keys.protect)
