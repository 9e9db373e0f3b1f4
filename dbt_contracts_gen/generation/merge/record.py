"""Which statements of an entry we wrote, and the file that says so. See docs/generate.md.

Each node has a heading, a line of labels and an empty line. So two branches that edit different
columns never touch neighbouring lines, and git merges them.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from msgspec import Struct, field

from dbt_contracts_gen.generation.merge.statements import (
    IDENTITY,
    Place,
    Statement,
    digest,
    essence,
)
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.system.files import FileTree, read_text

FORMAT = 2
RECORDS_FOLDER = ".dcg/generated"
UNKNOWN = "?"  # for the digest of a value that may have been edited by hand
_HEADER = "# Which lines of the dbt YAML `dcg generate` wrote. Commit this file."
_FOLLOWS = "follows"
_UNSAFE = re.compile(r"[\s%]")
_CONFLICT = ("<<<<<<<", "=======", "|||||||", ">>>>>>>")

# A section and a name; for a source's table, the source's name and then the table's.
Key = tuple[str, ...]
Ownership = Mapping[Place, Mapping[str, str]]  # each label, with the digest of its value


class Record(Struct, frozen=True):
    contracts: tuple[str, ...] = ()
    adapter: str | None = None
    dbt: str | None = None  # the release whose syntax it is in
    wrote: Ownership = field(default_factory=dict)
    # The user's own descriptions that said what the contract did, with the digest of that text.
    follows: Mapping[Place, str] = field(default_factory=dict)
    is_in_yaml: bool = False  # as format 1 had it


def digest_of(label: str, statement: Statement) -> str:
    if label in IDENTITY:
        return ""
    value = essence(label, statement)
    return _digest_of_text(value) if type(value) is str else short_digest(value)


def short_digest(value: Any) -> str:
    return digest(value)[:6]


_digest_of_text = lru_cache(maxsize=4096)(short_digest)  # types repeat


def renamed(record: Record, old: str, new: str) -> Record:
    """For an entry whose tests still have the old name in theirs."""

    def label_now(place: Place, label: str) -> str:
        if not label.startswith("tests.") or re.search(r"^tests\.=|~", label):
            return label
        name, prefix = place.test_prefix(old) + label[6:], place.test_prefix(new)
        return f"tests.{name[len(prefix) :]}" if name.startswith(prefix) else f"tests.={name}"

    wrote = {
        p: {label_now(p, label): d for label, d in some.items()} for p, some in record.wrote.items()
    }
    return replace(record, wrote=wrote)


def record_file(key: Key) -> str:
    name = ".".join(key[1:])
    # Two names must not share a file, even where file names have no case.
    if not all(re.fullmatch(r"[a-z0-9_-]{1,100}", part) for part in key[1:]):
        name = f"{re.sub(r'[^a-z0-9_]', '_', name.lower())[:100]}~{short_digest(key)}"
    return f"{RECORDS_FOLDER}/{key[0]}/{name}.txt"


def record_text(key: Key, record: Record) -> str:
    facts = {"format": [str(FORMAT)], "for": key, "contracts": record.contracts}
    facts |= {name: [value] for name in ("adapter", "dbt") if (value := getattr(record, name))}
    lines = [
        _HEADER,
        *(" ".join(map(_word, (name, *some))) for name, some in facts.items() if some),
    ]
    for place in {**record.wrote, **record.follows}:
        labels = dict(record.wrote.get(place, {}))
        labels |= {_FOLLOWS: record.follows[place]} if place in record.follows else {}
        if labels:
            words = (f"{_word(label)}:{value}" for label, value in sorted(labels.items()))
            lines += ("", _heading(place), f"  {' '.join(words)}")
    return "\n".join(lines) + "\n\nend\n"


def _heading(place: Place) -> str:
    version = f"version {_word(place.version)}" if place.version else ""
    column = f"column {_word(place.column)}" if place.column else ""
    return f"{version} {column}".strip() or "entry"


@lru_cache(maxsize=4096)
def _word(text: str) -> str:
    return _UNSAFE.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)


def read_records(tree: FileTree) -> Iterator[tuple[Key, Record]]:
    for path in tree.files_under(RECORDS_FOLDER):
        if path.endswith(".txt"):
            yield _read(read_text(tree, path) or "", path)


def _read(text: str, path: str) -> tuple[Key, Record]:
    """Where git left a conflict, both sides count."""
    facts: dict[str, list[str]] = {}
    wrote: dict[Place, dict[str, str]] = {}
    labels: dict[str, str] = {}
    for number, line in enumerate(text.splitlines(), 1):
        words = [unquote(word) for word in line.split()] if "%" in line else line.split()
        if not words or line.startswith(("#", *_CONFLICT)):
            continue
        if line[0].isspace() and wrote and all(":" in word for word in words):
            for label, _, value in (word.rpartition(":") for word in words):
                labels[label] = value if labels.get(label, value) == value else UNKNOWN
        elif words[0] in ("entry", "version", "column"):
            steps = dict(zip(words[::2], words[1::2], strict=False))
            labels = wrote.setdefault(Place(steps.get("version"), steps.get("column")), {})
        elif words[0] == "format" and words[1:] != [str(FORMAT)]:
            at = Location(path, line=number)
            raise DcgError("a newer dcg wrote this file", "upgrade dbt-contracts-gen", at)
        elif words[0] in ("format", "for", "contracts", "adapter", "dbt", "end"):
            facts[words[0]] = [*dict.fromkeys((*facts.get(words[0], ()), *words[1:]))]
            facts |= {"for": words[1:]} if words[0] == "for" else {}
        else:
            raise _damaged(Location(path, line=number))
    key = tuple(facts.get("for", ()))
    if not ({"format", "end"} <= facts.keys() and key[1:]) or record_file(key) != path:
        raise _damaged(Location(path))
    follows = {place: some.pop(_FOLLOWS) for place, some in wrote.items() if _FOLLOWS in some}
    adapter, dbt = (next(iter(facts.get(name, ())), None) for name in ("adapter", "dbt"))
    return key, Record(tuple(facts.get("contracts", ())), adapter, dbt, wrote, follows)


def _damaged(at: Location) -> DcgError:
    fix = "restore the file from git, or delete it to make the whole entry yours"
    return DcgError("the record of what dcg wrote is damaged", fix, at)
