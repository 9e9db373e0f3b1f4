"""Where GitHub, GitLab and Bitbucket keep the file that says who must review what."""

from dbt_contracts_gen.system.files import FileTree

# From the repository's top, in the order in which the hosts look.
CODEOWNERS_FILES = (
    ".github/CODEOWNERS",
    "CODEOWNERS",
    "docs/CODEOWNERS",
    ".gitlab/CODEOWNERS",
    ".bitbucket/CODEOWNERS",
)
_DEEPEST = 50


def to_top(tree: FileTree) -> str:
    """The way from the project to the repository's top, such as `../`."""
    steps = ""
    while len(steps) < 3 * _DEEPEST and tree.holds(f"{steps}.."):
        steps += "../"
    return steps


def owners_differ(one: FileTree, other: FileTree) -> bool:
    return _contents(one) != _contents(other)


def _contents(tree: FileTree) -> list[list[bytes] | None]:
    top = to_top(tree)
    found = (tree.read(top + file) for file in CODEOWNERS_FILES)
    return [None if data is None else data.splitlines() for data in found]
