"""A bare hub, and small repositories that use it."""

import json
import subprocess

from tests.support.projects import commit_all, dcg, git, make_project, write_files

MIGRATION = "create table orders (id bigint primary key, total numeric(12, 2), note text);\n"


def make_hub(folder):
    git(folder, "init", "--quiet", "--bare", "--initial-branch=main", "hub.git")
    return folder / "hub.git"


def in_hub(hub, path):
    return json.loads(git(hub, "show", f"HEAD:{path}"))


def hub_files(hub, ref="HEAD"):
    return git(hub, "ls-tree", "-r", "--name-only", ref).splitlines()


def edit_hub(hub, files, links=None):
    """As someone with a clone would. None removes a file."""
    clone = hub.parent / "by_hand"
    if not clone.exists():
        git(hub.parent, "clone", "--quiet", str(hub), clone.name)
    subprocess.run(["git", "pull", "--quiet"], cwd=clone, capture_output=True)
    write_files(clone, {name: text for name, text in files.items() if text is not None})
    for name in (name for name, text in files.items() if text is None):
        (clone / name).unlink()
    for name, target in (links or {}).items():
        (clone / name).symlink_to(target)
    commit_all(clone)
    git(clone, "push", "--quiet", "origin", "HEAD:main")
    return git(clone, "rev-parse", "HEAD")


def contract(table="orders", version="1.0.0", keys="source: app", **fields):
    columns = {
        "id": "type: bigint, primaryKey: true",
        "total": "type: decimal, precision: 12, scale: 2",
    }
    columns |= {"note": "type: text"} | fields
    lines = "".join(f"      {name}: {{{text}}}\n" for name, text in columns.items() if text)
    return (
        f"dataContractSpecification: 1.2.1\nid: {table}\n"
        f"info: {{title: Orders, version: {version}, owner: Checkout}}\n"
        f"models:\n  {table}:\n    config: {{dbt: {{{keys}}}}}\n    fields:\n{lines}"
    )


def settings(name, more=""):
    return f"hub: {{url: ../hub.git, project: {name}, team: {name.title()}}}\n{more}"


def make_app(folder, name="app", more="", files=None, *, publish=True):
    """It has contracts and no dbt."""
    own = {"dcg.yml": settings(name, more), "contracts/orders.yaml": contract()}
    root = write_files(folder / name, own | (files or {}))
    commit_all(root)
    if publish:
        dcg(root, "hub", "publish")
    return root


def release(root, files):
    """Merge these files and publish them."""
    commit_all(write_files(root, files))
    return dcg(root, "hub", "publish")


def make_reader(folder, name="reader", *arguments):
    """A subscriber with no dbt, such as a service."""
    root = write_files(folder / name, {"dcg.yml": settings(name)})
    commit_all(root)
    dcg(root, "hub", "subscribe", *(arguments or ("app/orders", "--columns", "id,note")))
    commit_all(root)
    return root


def make_dbt_reader(folder, name, files):
    own = {"dbt_project.yml": f"name: {name}\nprofile: shop\n", "dcg.yml": settings(name)}
    root = make_project(folder / name, own | files)
    commit_all(root)
    return root


def on_branch(root, files):
    git(root, "checkout", "--quiet", "-B", "change")
    return write_files(root, files)


def report(root, *arguments, expect):
    return json.loads(dcg(root, *arguments, "--format", "json", expect=expect).stdout)


def rules(found, severity="error"):
    return sorted(one["rule"] for one in found["findings"] if one["severity"] == severity)
