"""Every file that `dbt parse` reads, packages included."""

import os
import posixpath
import re
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.dbt_project.layout import (
    PROJECT_FILE,
    DbtProject,
    load_as_dbt_does,
    read_mapping,
    read_project,
    with_defaults,
)
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.system.files import FileTree, Folder
from dbt_contracts_gen.system.git_tree import preload
from dbt_contracts_gen.system.text import decode, readable
from dbt_contracts_gen.yamlio.data import as_mapping, children
from dbt_contracts_gen.yamlio.loading import TooLarge
from dbt_contracts_gen.yamlio.splice.values import load_values
from dbt_contracts_gen.yamlio.splice.writer import Writer

CODE = (".sql", ".py", ".jinja", ".jinja2", ".j2")
PROPERTIES = (".yml", ".yaml")
LOOM_FILE = "dbt_loom.config.yml"
_ALIAS = re.compile(rb"[\s\[,]\*[\w-]")
PACKAGE_LISTS = ("packages.yml", "dependencies.yml")
_TOP_FILES = (PROJECT_FILE, ".dbtignore", "vars.yml", "catalogs.yml")


class DbtInputs(Struct, frozen=True):
    project: DbtProject
    files: dict[str, bytes]  # by path from the project's folder
    packages_folder: str
    local_packages: dict[str, str] = {}  # the folder of each, by its name


def may_matter_to_dbt(path: str) -> bool:
    return path.lower().endswith((*CODE, *PROPERTIES, ".csv", ".md", ".dbtignore"))


def read_inputs(tree: FileTree, disk: Folder) -> DbtInputs:
    """Local packages come from `tree`. Others are not committed, and come from `disk`."""
    project = read_project(tree)
    folder = _packages_folder(tree)
    files = _own_files(tree, "")
    files[PROJECT_FILE] = _with_warnings_allowed(files[PROJECT_FILE])
    for name, (source, root) in _packages(tree, disk, folder).items():
        inner = _own_files(source, f"{root}/")
        files |= {
            f"{folder}/{name}/{path}": data for path, data in inner.items() if ".." not in path
        }
    return DbtInputs(project, files | _for_loom(tree, disk), folder, local_packages(tree))


def _for_loom(tree: FileTree, disk: Folder) -> dict[str, bytes]:
    """dbt-loom's settings, and the manifests that they name by a path from the project."""
    named = posixpath.normpath(os.environ.get("DBT_LOOM_CONFIG") or LOOM_FILE)
    source = tree if disk.holds(named) and tree.read(named) is not None else disk
    if posixpath.isabs(named) or not disk.holds(named) or (data := source.read(named)) is None:
        return {}
    entries = children(read_mapping(source, named), "manifests")
    paths = (posixpath.normpath(str(as_mapping(e.get("config")).get("path"))) for e in entries)
    # A manifest is seldom committed, and may be larger than any file that we read as text.
    near = (
        p for p in paths if not posixpath.isabs(p) and disk.holds(p) and (disk.root / p).is_file()
    )
    return {named: data} | {path: (disk.root / path).read_bytes() for path in near}


def refuse_endless_aliases(inputs: DbtInputs) -> None:
    """dbt would expand them until it runs out of memory."""
    for path, data in inputs.files.items():
        if path.lower().endswith(PROPERTIES) and len(_ALIAS.findall(data)) > 8 and b"&" in data:
            try:
                load_as_dbt_does(readable(data), path)
            except TooLarge:
                raise
            except DcgError:
                pass  # dbt has its own words for that


def package_files(tree: FileTree, disk: Folder) -> dict[str, tuple[FileTree, str]]:
    """Where each package's own dbt_project.yml is, by the package's name."""
    found = _packages(tree, disk, _packages_folder(tree))
    return {name: (source, f"{root}/{PROJECT_FILE}") for name, (source, root) in found.items()}


def _packages_folder(tree: FileTree) -> str:
    folder = read_mapping(tree, PROJECT_FILE).get("packages-install-path", "dbt_packages")
    return posixpath.normpath(with_defaults(str(folder)))


def missing_packages(disk: Folder, inputs: DbtInputs) -> DcgError | None:
    wanted = len(_listed(disk, ""))
    pattern = re.compile(rf"{re.escape(inputs.packages_folder)}/[^/]+/{PROJECT_FILE}")
    found = sum(bool(pattern.fullmatch(path)) for path in inputs.files)
    if found >= wanted or not disk.holds(inputs.packages_folder):
        return None
    cause = f"{wanted - found} of the project's packages are not in {inputs.packages_folder}"
    file = next(name for name in PACKAGE_LISTS if read_mapping(disk, name).get("packages"))
    return DcgError(cause, "run `dbt deps`", Location(file))


def _with_warnings_allowed(project_file: bytes) -> bytes:
    """dbt warns of a deprecation date that has passed, and that must not stop the gate."""
    if b"warn_error" not in project_file:
        return project_file
    document = load_values(decode(project_file, PROJECT_FILE), PROJECT_FILE, last_key_wins=True)
    if not isinstance(document.get("flags"), dict):
        return project_file
    flags = {k: v for k, v in document["flags"].items() if not k.startswith("warn_error")}
    return Writer().document(document | {"flags": flags}).encode()


def _listed(tree: FileTree, root: str) -> list[dict[str, Any]]:
    lists = (read_mapping(tree, root + name).get("packages") for name in PACKAGE_LISTS)
    return [
        item
        for items in lists
        if isinstance(items, list)
        for item in items
        if isinstance(item, dict)
    ]


def _packages(tree: FileTree, disk: Folder, folder: str) -> dict[str, tuple[FileTree, str]]:
    """Where each package's files are, by its name."""
    found: dict[str, tuple[FileTree, str]] = {}
    if not disk.holds(folder) or posixpath.isabs(folder) or "{" in folder:
        return found  # dbt reads a folder elsewhere on the machine for itself
    for file in sorted((disk.root / folder).glob(f"*/{PROJECT_FILE}")):
        root = f"{folder}/{file.parent.name}"
        source = tree if tree.read(f"{root}/{PROJECT_FILE}") else disk
        found[str(read_mapping(source, f"{root}/{PROJECT_FILE}").get("name"))] = source, root
    found |= {name: (tree, root) for name, root in local_packages(tree).items()}
    return {name: place for name, place in found.items() if name.isidentifier()}


def local_packages(tree: FileTree) -> dict[str, str]:
    """The folder of each package that this repository holds, by its name."""
    found: dict[str, str] = {}
    waiting, seen = [""], set()
    while waiting:
        parent = waiting.pop()
        for package in _listed(tree, parent):
            root = posixpath.normpath(posixpath.join(parent, str(package.get("local", "."))))
            if root in seen or "local" not in package or not tree.holds(root):
                continue
            seen.add(root)
            if name := read_mapping(tree, f"{root}/{PROJECT_FILE}").get("name"):
                found[str(name)] = root
                waiting.append(f"{root}/")
    return found


def _own_files(tree: FileTree, root: str) -> dict[str, bytes]:
    settings = read_mapping(tree, root + PROJECT_FILE)
    kinds = ("model", "seed", "snapshot", "analysis", "macro", "test", "function", "docs")
    folders = []
    for kind in kinds:
        usual = {"analysis": "analyses"}.get(kind, f"{kind}s")
        named = settings.get(f"{kind}-paths") or [usual]
        folders += [
            with_defaults(str(path)).replace("\\", "/")
            for path in (named if isinstance(named, list) else [named])
        ]
    paths = {name: root + name for name in _TOP_FILES}
    for folder in map(posixpath.normpath, folders):
        inside = posixpath.normpath(root + folder)
        if not posixpath.isabs(folder) and (root or tree.holds(inside)):
            for path in filter(may_matter_to_dbt, tree.files_under(inside)):
                paths[posixpath.normpath(f"{folder}/{path.removeprefix(f'{inside}/')}")] = path
    preload(tree, (path for path in paths.values() if not path.lower().endswith(".csv")))
    # A parse reads only the name of a seed, and line endings are git's choice.
    contents = (
        (name, b"" if name.lower().endswith(".csv") else tree.read(path))
        for name, path in paths.items()
    )
    return {name: data.replace(b"\r\n", b"\n") for name, data in contents if data is not None}
