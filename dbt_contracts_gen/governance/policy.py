"""Read the policy through its chain of `extends`."""

import posixpath
from collections.abc import Callable

from dbt_contracts_gen.governance.consumers import check_approvers, refuse_newer_format
from dbt_contracts_gen.model.consumer import HUB
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.policy import HubPin, Loosening, Namespace, Policy
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.settings.policy import PolicySettings
from dbt_contracts_gen.system.files import FileTree, read_text
from dbt_contracts_gen.yamlio.loading import load_yaml
from dbt_contracts_gen.yamlio.positions import located_errors
from dbt_contracts_gen.yamlio.structs import convert

HUB_POLICIES = f"{HUB}policies/"
HubAt = Callable[[str | None], FileTree]  # the hub's files at a commit


class NoHub(DcgError):
    """The policy is in a hub, and no hub is known."""


def read_policy(tree: FileTree, settings: Settings, hub_at: HubAt) -> Policy:
    layers = [(settings.policy, Location(SETTINGS_FILE, ("policy",)))]
    policy, files = Policy(), _PolicyFiles(tree)
    with located_errors(files):
        while written := layers[-1][0].extends:
            at = layers[-1][1].child("extends")
            if written.startswith(HUB) and not at.file.startswith(HUB):
                written, commit = split_pin(written)
                files.hub = _pinned(hub_at, commit, at)
                policy = replace(policy, pin=HubPin(written, commit or "", at))
            layers.append(_extended(files, written, layers))
        for layer, at in reversed(layers):
            policy = _tightened(policy, layer, at)
    return policy


def split_pin(written: str) -> tuple[str, str | None]:
    path, _, commit = written.partition("@")
    return path, commit or None


def _pinned(hub_at: HubAt, commit: str | None, at: Location) -> FileTree:
    try:
        return hub_at(commit)
    except DcgError as error:
        error.cause, error.at = f"the policy cannot be read: {error.cause}", error.at or at
        raise


class _PolicyFiles:
    """A `FileTree` of the repository, with the hub's policies under their own names."""

    def __init__(self, own: FileTree) -> None:
        self._own = own
        self.hub: FileTree | None = None

    def read(self, path: str) -> bytes | None:
        if not path.startswith(HUB):
            return self._own.read(path)
        return self.hub.read(path.removeprefix(HUB)) if self.hub else None

    def files_under(self, path: str) -> list[str]:
        return self._own.files_under(path)

    def holds(self, path: str) -> bool:
        return path.startswith(HUB_POLICIES) if path.startswith(HUB) else self._own.holds(path)


def _extended(
    tree: FileTree, written: str, layers: list[tuple[PolicySettings, Location]]
) -> tuple[PolicySettings, Location]:
    at, written = layers[-1][1], written.replace("\\", "/")
    folder = "" if written.startswith(HUB) else posixpath.dirname(at.file)
    path = posixpath.normpath(posixpath.join(folder, written))
    if any(path == place.file for _, place in layers):
        raise DcgError(f"{path} extends itself", "remove one `extends`", at.child("extends"))
    is_of_hub = written.startswith(HUB) or at.file.startswith(HUB)
    is_within = tree.holds(path) and path.startswith(HUB) == is_of_hub
    text = read_text(tree, path) if is_within else None
    if text is None:
        fix = f"commit the policy in this repository, and name it relative to {at.file}"
        fix = f"name a file under {HUB_POLICIES}, in the pinned commit" if is_of_hub else fix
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
        pin=above.pin,
    )
