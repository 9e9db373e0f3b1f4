"""Read the policy through its chain of `extends`, and the baseline of what is excused from it."""

import posixpath
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from dbt_contracts_gen.governance.consumers import AS_WRITTEN, check_approvers, refuse_newer_format
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.standards import Loosening, Namespace, Standards
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.settings.policy import PolicySettings
from dbt_contracts_gen.system.files import FileTree, read_text
from dbt_contracts_gen.yamlio.loading import load_yaml
from dbt_contracts_gen.yamlio.positions import located_errors
from dbt_contracts_gen.yamlio.structs import convert

BASELINE_FILE = ".dcg/baseline.yml"


class _Excused(Struct, forbid_unknown_fields=True):
    fingerprint: str
    rule: str = ""
    subject: str = ""


class _BaselineFile(Struct, forbid_unknown_fields=True):
    format: Literal["1"]
    findings: tuple[_Excused, ...] | None = None


def read_standards(tree: FileTree, settings: Settings) -> Standards:
    layers = [(settings.policy, Location(SETTINGS_FILE, ("policy",)))]
    standards = Standards()
    with located_errors(tree):
        while layers[-1][0].extends:
            layers.append(_extended(tree, layers))
        for layer, at in reversed(layers):
            standards = _tightened(standards, layer, at)
    return standards


def read_baseline(tree: FileTree) -> frozenset[str]:
    """The fingerprints of the policy findings that are excused."""
    at = Location(BASELINE_FILE)
    with located_errors(tree):
        data = load_yaml(read_text(tree, BASELINE_FILE) or "", BASELINE_FILE, AS_WRITTEN)
        refuse_newer_format(data, at)
        excused = None if data is None else convert(data, _BaselineFile, at).findings
    return frozenset(finding.fingerprint for finding in excused or ())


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


def _tightened(above: Standards, layer: PolicySettings, at: Location) -> Standards:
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
    return Standards(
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
