"""Edit a contract or a properties entry as data. The file keeps its comments and layout."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location, Step
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.yamlio.data import Entry
from dbt_contracts_gen.yamlio.splice.document import Document
from dbt_contracts_gen.yamlio.splice.values import as_read_back


@contextmanager
def editing(pending: PendingTree, path: str, *, keep_comments: bool = True) -> Iterator[Entry]:
    """Change the data in place. `keep_comments` is about those inside what is removed."""
    document = Document(path, pending.read(path) or b"")
    data = as_read_back(document.data) or {}
    yield data
    if data != document.data:
        pending.write(path, document.with_data(data, keep_comments=keep_comments))


@contextmanager
def editing_entry(pending: PendingTree, at: Location) -> Iterator[Entry]:
    with editing(pending, at.file) as data:
        yield node_at(data, at.path)


def node_at(data: Any, path: Sequence[Step]) -> Any:
    for step in path:
        if isinstance(step, tuple):
            items = (item for item in data if isinstance(item, dict))
            data = next(item for item in items if str(item.get(step[0])) == step[1])
        else:
            data = data[step]
    return data


class ContractData:
    """One contract's data, with the same few edits for both standards."""

    def __init__(self, contract: Contract, data: Entry) -> None:
        self.contract = contract
        self.data = data
        self.is_dcs = contract.standard is Standard.DCS

    def node(self, at: Location | None) -> Entry:
        try:
            found = node_at(self.data, at.path) if at and at.file == self.contract.file else None
        except (LookupError, TypeError):
            found = None
        if not isinstance(found, dict):
            fix = "write it out in the contract itself, in place of the `$ref`"
            raise DcgError("dcg must edit this, but it is defined elsewhere", fix, at)
        return found

    def set_fact(self, key: str, value: str) -> None:
        """`version` or `status`."""
        (self.data.setdefault("info", {}) if self.is_dcs else self.data)[key] = value

    def keys(self, node: Entry) -> Entry:
        custom = node.get("config" if self.is_dcs else "customProperties")
        if isinstance(custom, list):
            custom = {item.get("property"): item.get("value") for item in custom}
        return dict((custom or {}).get("dbt") or {})

    def set_keys(self, node: Entry, **changes: Any) -> None:
        """Change the `dbt` keys of the contract, a model or a column. None removes a key."""
        present = self.keys(node)
        keys = {key: value for key, value in (present | changes).items() if value is not None}
        if keys == present:
            return
        holder = "config" if self.is_dcs else "customProperties"
        custom: Any = node.get(holder) or ({} if self.is_dcs else [])
        if isinstance(custom, dict):
            custom = {k: v for k, v in (custom | {"dbt": keys}).items() if k != "dbt" or keys}
        else:
            ours = {"property": "dbt", "value": keys}
            custom = [item | ours if item.get("property") == "dbt" else item for item in custom]
            custom += [] if any(item.get("property") == "dbt" for item in custom) else [ours]
            custom = [item for item in custom if keys or item.get("property") != "dbt"]
        _set_before(node, holder, custom, ("fields", "properties"))

    def remove(self, places: Sequence[Location | None]) -> None:
        """Remove these nodes, and any container that they leave empty."""
        paths = {at.path for at in places if at and at.file == self.contract.file and at.path}
        for path in sorted(paths, key=lambda path: [str(step).zfill(9) for step in path])[::-1]:
            for depth in range(len(path), 0, -1):
                parent = node_at(self.data, path[: depth - 1])
                del parent[path[depth - 1]]
                if parent:
                    break

    def remove_models(
        self, models: Sequence[Interface], also: Sequence[Location | None] = ()
    ) -> None:
        """With the service levels that are about them."""
        names = {model.name for model in models}
        levels = [level.location for level in self.contract.service_levels if level.model in names]
        self.remove([*(model.location for model in models), *map(self.whole_level, levels), *also])

    def whole_level(self, at: Location | None) -> Location | None:
        return at and Location(at.file, at.path[:2])

    def put_level(self, at: Location | None, level: Entry) -> None:
        section, place = at.path if at else ("", "")
        levels = self.data.setdefault(str(section), [] if isinstance(place, int) else {})
        if isinstance(place, int) and place >= len(levels):
            levels.append(level)
        else:
            levels[place] = level


def _set_before(node: Entry, key: str, value: Any, long_keys: tuple[str, ...]) -> None:
    """A new key goes above the columns, where it is seen. An empty value removes it."""
    if not value:
        node.pop(key, None)
        return
    later = list(node)[next((n for n, k in enumerate(node) if k in long_keys), len(node)) :]
    is_new = key not in node
    node[key] = value
    for name in later if is_new and len(later) < len(node) - 1 else ():
        node[name] = node.pop(name)


@contextmanager
def editing_contract(
    pending: PendingTree, contract: Contract, *, keep_comments: bool = True
) -> Iterator[ContractData]:
    with editing(pending, contract.file, keep_comments=keep_comments) as data:
        yield ContractData(contract, data)
