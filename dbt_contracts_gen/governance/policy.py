"""Read the policy through its chain of `extends`."""

import posixpath
from collections.abc import Callable

from dbt_contracts_gen.governance.consumers import check_approvers, refuse_newer_format
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.policy import Loosening, Namespace, Policy
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.settings.policy import PolicySettings
from dbt_contracts_gen.system.files import FileTree, read_text
from dbt_contracts_gen.yamlio.loading import load_yaml
from dbt_contracts_gen.yamlio.positions import located_errors
from dbt_contracts_gen.yamlio.structs import convert


def read_policy(tree: FileTree, settings: Settings) -> Policy:
    layers = [(settings.policy, Location(SETTINGS_FILE, ("policy",)))]
    policy = Policy()
    with located_errors(tree):
        while layers[-1][0].extends:
            layers.append(_extended(tree, layers))
        for layer, at in reversed(layers):
            policy = _tightened(policy, layer, at)
    return policy


def _extended(
    tree: FileTree, layers: list[tuple[PolicySettings, Location]]
) -> tuple[PolicySettings, Location]:
    layer, at = layers[-1]
    written = (layer.extends or "").replace("\\", "/")
    path = posixpath.normpath(posixpath.join(posixpath.dirname(at.file), written))
    if any(path == place.file for _, place in layers):
        raise DcgError(f"{path} extends itself", "remove one `extends`", at.child("extends"))
    text = read_text(tree, path) if tree.holds(path) else None
    if text is None:
        fix = f"commit the policy in this repository, and name it relative to {at.file}"
        raise DcgError(f"there is no policy file {path}", fix, at.child("extends"))
    data, place = load_yaml(text, path), Location(path)
    refuse_newer_format(data, place)
    if isinstance(data, dict) and isinstance(data.get("policy"), dict):  # another dcg.yml
        data, place = data["policy"], place.child("policy")
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if key != "format" and value is not None}
    return convert({} if data is None else data, PolicySettings, place), place


def _tightened(above: Policy, layer: PolicySettings, at: Location) -> Policy:
    check_approvers(layer.approvers, at.child("approvers"))
    loosenings = list(above.loosenings)

    def limit(key: str, strictest: Callable[[int, int], int]) -> int | None:
        binding: int | None = getattr(above, key)
        written: int | None = getattr(layer, key)
        if binding is None or written is None:
            return written if binding is None else binding
        if strictest(binding, written) != written:
            loosenings.append(Loosening(key, written, binding, at.child(key)))
        return strictest(binding, written)

    namespaces = (
        Namespace(pattern, (owners,) if isinstance(owners, str) else owners)
        for pattern, owners in layer.namespaces.items()
    )
    return Policy(
        require=above.require.union(layer.require),
        namespaces=(*above.namespaces, *namespaces),
        min_notice_days=limit("min_notice_days", max),
        max_live_versions=limit("max_live_versions", min),
        money_columns=(*above.money_columns, *layer.money_columns),
        pii_columns=(*above.pii_columns, *layer.pii_columns),
        sign_off=above.sign_off.union(layer.sign_off),
        plugins=tuple(dict.fromkeys((*above.plugins, *layer.plugins))),
        approvers=above.approvers or layer.approvers,
        central_files=above.central_files + (() if at.file == SETTINGS_FILE else (at.file,)),
        loosenings=tuple(loosenings),
    )
