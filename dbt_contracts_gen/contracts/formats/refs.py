"""Follow `$ref` within a file, to another file and, when allowed, to a URL."""

import posixpath
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urljoin

from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.system.text import decode
from dbt_contracts_gen.yamlio.loading import Hints, load_yaml

MAX_REF_DEPTH = 50
Fetch = Callable[[str], bytes]

HINTS = Hints(
    text=frozenset(
        {"name", "physicalName", "id", "version", "apiVersion", "dataContractSpecification"}
    ),
    flags=frozenset(
        {"required", "unique", "primary", "primaryKey", "pii", "deprecated", "partitioned"}
    ),
    value_lists=frozenset({"enum", "validValues", "missingValues", "primaryKey"}),
)


def _is_url(name: str) -> bool:
    return name.startswith(("http://", "https://"))


class Documents:
    """The files that contracts point at, each loaded once."""

    def __init__(self, tree: FileTree, fetch: Fetch | None) -> None:
        self._tree = tree
        self._fetch = fetch
        self._loaded: dict[str, Any] = {}
        self.used: set[str] = set()
        self.borrowed: dict[Location, ContractNode] = {}  # the definitions that were followed

    def add(self, file: str, document: Any) -> None:
        """Start on a new contract."""
        self._loaded[file] = document
        self.used, self.borrowed = set(), {}

    def resolve(self, node: ContractNode, chain: tuple[Location, ...] = ()) -> ContractNode:
        """The node with its definition's keys beneath its own."""
        reference = node.text("$ref")
        if reference is None:
            return node
        at = node.place("$ref")
        target = self._target(reference, at)
        self.borrowed[target.at] = target
        if target.at in chain:
            cause = f"`{reference}` leads back to itself"
            raise DcgError(cause, "give one definition in the circle a type of its own", at)
        if len(chain) >= MAX_REF_DEPTH:
            cause = f"more than {MAX_REF_DEPTH} references in a row"
            raise DcgError(cause, "point at the last definition directly", at)
        return ContractNode(node.data, node.at, self.resolve(target, (*chain, target.at)))

    def load(self, name: str, at: Location) -> ContractNode:
        """A whole file, named relative to the one that holds `at`."""
        file = self._absolute(name, at)
        if file not in self._loaded:
            self._loaded[file] = load_yaml(decode(self._bytes(file, at), file), file, HINTS)
        self.used.add(file)
        return ContractNode(self._loaded[file], Location(file))

    def _target(self, reference: str, at: Location) -> ContractNode:
        name, _, pointer = reference.partition("#")
        root = self.load(name, at)
        value: Any = root.data
        steps = [unquote(s).replace("~1", "/").replace("~0", "~") for s in pointer.split("/") if s]
        for step in steps:
            if not isinstance(value, dict) or step not in value:
                fix = suggest(step, value if isinstance(value, dict) else ())
                raise DcgError(f"`{reference}` points at nothing: there is no `{step}`", fix, at)
            value = value[step]
        return ContractNode(value, root.at.child(*steps))

    def _absolute(self, name: str, at: Location) -> str:
        if not name:
            return at.file
        if _is_url(name) or _is_url(at.file):
            return urljoin(at.file, name)
        path = unquote(name.removeprefix("file://").removeprefix("file:")).replace("\\", "/")
        return posixpath.normpath(posixpath.join(posixpath.dirname(at.file), path))

    def _bytes(self, file: str, at: Location) -> bytes:
        if _is_url(file):
            if self._fetch is None:
                fix = "copy that file into the repository, or pass --allow-remote-refs"
                raise DcgError(f"{file} is a URL, and URLs are not fetched unasked", fix, at)
            try:
                return self._fetch(file)
            except DcgError as error:
                raise DcgError(error.cause, error.fix, at) from None
        # A contract that the user named outside the repository may still use its neighbours.
        folder = posixpath.dirname(at.file)
        beside_outsider = not self._tree.holds(folder or ".") and file.startswith(f"{folder}/")
        if not (self._tree.holds(file) or beside_outsider):
            fix = "move the definition into the repository"
            raise DcgError(f"{file} lies outside the repository", fix, at)
        data = self._tree.read(file)
        if data is None:
            fix = "correct the path, which is relative to the file that holds it"
            raise DcgError(f"there is no file {file}", fix, at)
        return data
