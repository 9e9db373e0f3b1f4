"""Manifests from earlier runs. A cache that is damaged or cannot be written is ignored."""

import gzip
import os
import tempfile
from contextlib import suppress

from dbt_contracts_gen.dbt_project.manifest import Manifest, decode_manifest
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.cache import cache_folder

_KEPT_MANIFESTS = 50


def recall(key: str) -> Manifest | None:
    file = cache_folder() / "manifests" / f"{key}.json.gz"
    with suppress(OSError):
        os.utime(file)
    try:
        return decode_manifest(file.read_bytes(), file.name)  # gzip's checksum shows any damage
    except (OSError, DcgError):
        return None


def remember(key: str, manifest: Manifest) -> None:
    folder = cache_folder() / "manifests"
    with suppress(OSError):
        # A manifest holds the environment variables that the project reads.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".part", delete=False) as file:
            file.write(gzip.compress(manifest.data, compresslevel=1))
        os.replace(file.name, folder / f"{key}.json.gz")
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-_KEPT_MANIFESTS]:
            old.unlink()
