"""Put the site in its folder, beside whatever else is there."""

import json
import re
from collections.abc import Mapping

import msgspec

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.pending import PendingTree

# Lists the files that we wrote, so that no other is ever replaced or deleted.
RECORD = "dcg-catalog.json"


_OUR_KIND = re.compile(r"(assets/|tables/)?[\w.-]+\.(html|css|js|svg)")


class _Record(msgspec.Struct):
    files: list[str]


def write_site(site: Folder, pending: PendingTree, files: Mapping[str, str]) -> None:
    try:
        earlier = msgspec.json.decode(site.read(RECORD) or b'{"files": []}', type=_Record).files
    except msgspec.DecodeError:
        fix = "delete the folder, and write the catalog again"
        raise DcgError("the file is damaged", fix, Location(str(site.root / RECORD))) from None
    ours = set(filter(_OUR_KIND.fullmatch, earlier))
    for path, text in files.items():
        if path not in ours and (site.root / path).exists():
            fix = "name another folder with --out, or move the file"
            raise DcgError(
                "the catalog would replace this file", fix, Location(str(site.root / path))
            )
        pending.write(path, text.encode(errors="replace"))
    for path in sorted(ours - files.keys()):
        pending.delete(path)
    pending.write(RECORD, json.dumps({"format": 1, "files": sorted(files)}, indent=1) + "\n")
