"""The working tree as it will be once the base branch's later commits are merged into it."""

from dbt_contracts_gen.contracts.reading import CONTRACT_ENDINGS
from dbt_contracts_gen.dbt_project.inputs import PACKAGE_LISTS, may_matter_to_dbt
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.git_tree import CommitTree
from dbt_contracts_gen.system.pending import PendingTree


class Unmerged(Exception):
    """The text says why the merge cannot be foreseen."""


def merged_tree(
    repository: Repository, head: FileTree, base: CommitTree, tip: CommitTree
) -> FileTree:
    """In memory, and only for the files that the gate may read."""
    later = [
        file
        for file in repository.files_between(base.commit, tip.commit)
        if may_matter_to_dbt(file) or file.lower().endswith((*CONTRACT_ENDINGS, "codeowners"))
    ]
    if not set(PACKAGE_LISTS).isdisjoint(later):
        raise Unmerged("it has other dbt packages")
    merged = PendingTree(head)
    for side in (base, tip):
        side.load(later)
    for file in later:
        ours, was, theirs = (_text(side.read(file)) for side in (head, base, tip))
        if ours not in (was, theirs):
            is_everywhere = ours is not None and was is not None and theirs is not None
            theirs = repository.merged(ours or b"", was or b"", theirs or b"")
            if theirs is None or not is_everywhere:
                raise Unmerged(f"its edits to {file} conflict with this branch's")
        if theirs is None:
            merged.delete(file)
        else:
            merged.write(file, theirs)
    return merged if merged.changes() else head


def _text(data: bytes | None) -> bytes | None:
    return data and data.replace(b"\r\n", b"\n")
