"""The text of a model that is not Jinja. A parse only copies it, so an edit to it needs no dbt."""

import posixpath
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import msgspec

from dbt_contracts_gen.dbt_project.inputs import DbtInputs
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_nodes import ManifestNode
from dbt_contracts_gen.dbt_project.slices.text import MOST_FILES, under
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.system.text import readable

if TYPE_CHECKING:
    from jinja2 import Environment

_READS_CODE = (b"raw_code", b"raw_sql", b".checksum")
# Any other block that ends may have handed its text to Jinja, as `set` and `call` do.
_ONLY_PRINTING = ("endif", "endfor")


def sql_models(inputs: DbtInputs) -> frozenset[str]:
    """Their files. There are none in a project whose Jinja may read a model's text."""
    own = [path for path in inputs.files if not path.startswith(f"{inputs.packages_folder}/")]
    if any(word in inputs.files[path] for word in _READS_CODE for path in own):
        return frozenset()
    return frozenset(under(own, inputs.project.model_paths, ".sql"))


@lru_cache(maxsize=MOST_FILES)
def jinja_of(data: bytes) -> bytes:
    """All that dbt's parse can tell about a model's file."""
    from jinja2 import TemplateSyntaxError

    try:
        tokens = [token[1:] for token in _lexer().lex(data.decode())]
    except (TemplateSyntaxError, UnicodeDecodeError):
        return data
    code = [(n, kind, text) for n, (kind, text) in enumerate(tokens) if kind != "whitespace"]
    tags = (b for a, b in pairwise(code) if a[1] == "block_begin")
    ends = [n for n, _, tag in tags if tag.startswith("end") and tag not in _ONLY_PRINTING]
    last = max(ends, default=0)
    kept = [text for n, kind, text in code if n < last or kind not in ("data", "comment")]
    return repr((bool(data.strip()), kept)).encode()  # dbt passes over an empty file


@cache
def _lexer() -> "Environment":
    from jinja2.sandbox import SandboxedEnvironment

    return SandboxedEnvironment()


def with_code(manifest: Manifest, files: Mapping[str, bytes]) -> Manifest:
    """With each of the project's models as it stands in these files."""

    def current(node: ManifestNode) -> ManifestNode:
        is_own = node.resource_type == "model" and node.package_name == manifest.project
        data = files.get(posixpath.normpath(node.file)) if is_own else None
        if data is None:
            return node
        return replace(node, raw_code=msgspec.Raw(msgspec.json.encode(readable(data).strip())))

    nodes = {key: current(node) for key, node in manifest.nodes.items()}
    return replace(manifest, nodes=nodes, disabled=tuple(map(current, manifest.disabled)))
