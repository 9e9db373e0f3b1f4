import os
import signal
import subprocess
import time

import pytest

from tests.support.hubs import (
    MIGRATION,
    contract,
    edit_hub,
    hub_files,
    in_hub,
    make_app,
    make_dbt_reader,
    make_reader,
    on_branch,
    release,
    settings,
)
from tests.support.projects import commit_all, dcg, git, write_files


def tip(hub):
    return git(hub, "rev-parse", "HEAD")


def test_a_project_writes_only_in_its_own_folder(hub, app):
    assert hub_files(hub) == [
        "dcg-hub.yml",
        "projects/app/contracts/orders/1.0.0.yaml",
        "projects/app/project.json",
        "projects/app/tables.json",
    ]
    before = tip(hub)
    make_reader(hub.parent)
    changed = git(hub, "diff", "--name-only", before, "HEAD").splitlines()
    assert changed and all(path.startswith("projects/reader/") for path in changed)


def test_publishing_the_same_again_makes_no_commit(hub, app):
    before = tip(hub)
    assert "already has" in release(app, {"README.md": "Hello"}).stdout
    assert tip(hub) == before


def test_a_dry_run_shows_the_diff_and_pushes_nothing(tmp_path, hub):
    app = make_app(tmp_path, publish=False)
    assert "+++ b/hub:projects/app/tables.json" in dcg(app, "hub", "publish", "--dry-run").stdout
    assert git(hub, "for-each-ref") == ""


@pytest.mark.parametrize(
    "edit",
    [{"note": None}, {"extra": "type: text"}, {"note": "type: text, description: New words"}],
    ids=["dropped", "added", "reworded"],
)
def test_a_published_version_never_changes(hub, app, edit):
    before = tip(hub)
    commit_all(write_files(app, {"contracts/orders.yaml": contract(**edit)}))
    assert "contracts/orders.yaml (1.0.0)" in dcg(app, "hub", "publish", expect=1).stdout
    assert tip(hub) == before
    release(app, {"contracts/orders.yaml": contract(version="1.1.0", **edit)})
    assert git(hub, "show", "HEAD:projects/app/contracts/orders/1.0.0.yaml") == contract().strip()


def test_a_version_that_was_withdrawn_cannot_come_back_changed(hub, app):
    release(app, {"contracts/orders.yaml": contract("other")})
    commit_all(write_files(app, {"contracts/orders.yaml": contract(note=None)}))
    dcg(app, "hub", "publish", expect=1)


def test_dates_comments_and_line_ends_may_change_within_a_version(hub, app):
    dated = contract(
        keys="source: app, deprecation_date: 2031-01-01",
        note="type: text, config: {dbt: {deprecation_date: 2030-01-01}}",
    )
    release(app, {"contracts/orders.yaml": f"\ufeff# Soon\n{dated}".replace("\n", "\r\n").encode()})
    (table,) = in_hub(hub, "projects/app/tables.json")["tables"]
    assert table["deprecation_date"] == "2031-01-01"
    assert table["deprecated_columns"] == {"note": "2030-01-01"}
    assert git(hub, "show", "HEAD:projects/app/contracts/orders/1.0.0.yaml") == contract().strip()


def test_a_draft_is_not_published(tmp_path, hub):
    draft = contract().replace("owner:", "status: draft, owner:")
    app = make_app(tmp_path, files={"contracts/orders.yaml": draft}, publish=False)
    assert "is a draft" in dcg(app, "hub", "publish").stderr
    assert not any("contracts" in path for path in hub_files(hub))


def test_a_contract_is_published_with_what_it_refers_to(tmp_path, hub):
    files = {"contracts/orders.yaml": contract(note="$ref: ../shared/words.yaml#/note")}
    make_app(tmp_path, files=files | {"shared/words.yaml": "note: {type: text, maxLength: 7}"})
    pinned = make_reader(tmp_path) / ".dcg/hub/app/orders.contract.yaml"
    assert "maxLength: 7" in pinned.read_text()


def test_a_schema_with_no_version_gets_one_from_its_content(tmp_path, hub):
    schema = '{"type": "record", "name": "clicks", "fields": [{"name": "id", "type": "long"}%s]}'
    app = make_app(tmp_path, files={"contracts/clicks.avsc": schema % ""})
    release(
        app, {"contracts/clicks.avsc": schema % ', {"name": "n", "type": "long", "default": 0}'}
    )
    assert len([path for path in hub_files(hub) if "/clicks/" in path]) == 2
    make_reader(tmp_path, "reader", "app/clicks", "--columns", "n")


def test_only_what_is_merged_is_published(hub, app):
    before = tip(hub)
    on_branch(app, {"contracts/orders.yaml": contract(version="1.1.0", extra="type: text")})
    assert "not committed" in dcg(app, "hub", "publish", expect=2).stderr
    commit_all(app)
    assert "commits that the base branch does not" in dcg(app, "hub", "publish", expect=2).stderr
    assert tip(hub) == before
    dcg(app, "hub", "publish", "--unmerged")
    assert tip(hub) != before
    git(app, "checkout", "--quiet", "main")
    dcg(app, "hub", "publish")
    assert published_version(hub) == "1.0.0"


def published_version(hub):
    return in_hub(hub, "projects/app/tables.json")["tables"][0]["contract_version"]


@pytest.mark.parametrize("job", ["shallow", "pull request", "not pushed", "develop"])
def test_a_checkout_that_only_looks_merged_publishes_nothing(tmp_path, hub, app, job, monkeypatch):
    before, clone = tip(hub), tmp_path / "job"
    git(app, "branch", "feature")
    options = ["--depth=1", "--branch=feature"] if job == "shallow" else []
    git(tmp_path, "clone", "--quiet", *options, app.as_uri(), clone.name)
    if job == "develop":
        git(clone, "checkout", "--quiet", "-b", "develop")
    commit_all(write_files(clone, {"contracts/orders.yaml": contract(version="1.0.1")}))
    if job == "pull request":
        git(clone, "remote", "remove", "origin")
        monkeypatch.setenv("GITHUB_BASE_REF", "main")
    dcg(clone, "hub", "publish", expect=2)
    assert tip(hub) == before


def test_a_main_branch_of_any_name_can_publish(hub, app):
    git(app, "branch", "--move", "live")
    commit_all(write_files(app, {"contracts/orders.yaml": contract(version="1.0.1")}))
    assert "--base" in dcg(app, "hub", "publish", expect=2).stderr
    dcg(app, "hub", "publish", "--base", "live")
    assert published_version(hub) == "1.0.1"


@pytest.mark.parametrize("depth", [[], ["--depth=1"]], ids=["whole", "shallow"])
def test_the_job_of_a_reverted_commit_comes_too_late(tmp_path, hub, app, depth, monkeypatch):
    for seconds, version in ((60, "1.0.1"), (120, "1.0.0")):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) + seconds} +0000")
        commit_all(write_files(app, {"contracts/orders.yaml": contract(version=version)}))
        git(tmp_path, "clone", "--quiet", *depth, app.as_uri(), version)
    for job in ("1.0.0", "1.0.1"):
        dcg(tmp_path / job, "hub", "publish")
    assert published_version(hub) == "1.0.0"


@pytest.mark.parametrize("sql", ["alter table orders drop column note;", "drop table orders;"])
def test_a_contract_that_a_migration_has_left_behind_is_not_published(tmp_path, hub, sql):
    tie = "databases: [{migrations: db, contracts: contracts}]"
    app = make_app(tmp_path, more=tie, files={"db/1.sql": MIGRATION})
    commit_all(write_files(app, {"db/2.sql": sql}))
    assert "a migration has dropped" in dcg(app, "hub", "publish", expect=1).output


def test_a_contract_that_no_subscriber_could_generate_is_not_published(app):
    wrong = contract(version="1.0.1", total="type: integer, minimum: ten")
    commit_all(write_files(app, {"contracts/orders.yaml": wrong}))
    assert dcg(app, "hub", "publish", expect=2).stderr.startswith("contracts/orders.yaml:9")


def test_withdrawing_a_table_names_its_subscribers(tmp_path, app):
    make_reader(tmp_path)
    said = release(app, {"contracts/orders.yaml": contract("other")})
    assert "reader still subscribes to orders" in said.stderr


@pytest.mark.parametrize("depth", [[], ["--depth=1"]], ids=["whole", "shallow"])
def test_a_slower_job_does_not_undo_a_later_commit(tmp_path, hub, app, depth, monkeypatch):
    git(tmp_path, "clone", "--quiet", *depth, app.as_uri(), "slow")
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) + 60} +0000")
    release(app, {"contracts/orders.yaml": contract(version="1.1.0", extra="type: text")})
    before = tip(hub)
    assert "has a later commit" in dcg(tmp_path / "slow", "hub", "publish").stdout
    assert tip(hub) == before


def test_another_repository_cannot_take_the_name(tmp_path, hub, app):
    other = write_files(
        tmp_path / "other", {"dcg.yml": settings("app"), "contracts/x.yaml": contract("x")}
    )
    commit_all(other)
    assert "another repository" in dcg(other, "hub", "publish", expect=2).stderr


def test_a_misspelt_folder_takes_nothing_out_of_the_hub(hub, app):
    commit_all(write_files(app, {"dcg.yml": settings("app", "contracts: contarcts\n")}))
    assert "did you mean `contracts`" in dcg(app, "hub", "publish", expect=2).stderr


def test_an_address_that_the_profile_does_not_give_is_not_made_up(tmp_path, hub):
    profile = (
        "shop: {target: prod, outputs: {prod: {type: duckdb, schema: \"{{ env_var('NOPE') }}\"}}}"
    )
    files = {"profiles.yml": profile, "contracts/orders.yaml": contract(keys="")}
    mid = make_dbt_reader(tmp_path, "mid", files)
    assert "where the target `prod` puts" in dcg(mid, "hub", "publish", expect=2).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("contracts: contracts", "has no hub"),
        ("hub: ../hub.git", "needs a name"),
        ("hub: {url: ../hub.git, project: ../up}", "cannot name a project"),
        ("hub: {url: ../hub.git, project: app, branch: --all}", "cannot name a branch"),
        ("hub: {url: ../nowhere.git, project: app}", "cannot be reached"),
        ("hub: {url: '--upload-pack=touch ran', project: app}", "cannot be reached"),
        ("hub: {url: 'ext::touch ran', project: app}", "cannot be reached"),
        ("hub: {url: ../hub.git, projct: app}", "did you mean `project`"),
    ],
)
def test_a_wrong_setting_gets_one_error(tmp_path, hub, text, cause):
    app = make_app(tmp_path, files={"dcg.yml": text}, publish=False)
    assert cause in dcg(app, "hub", "publish", expect=2).stderr
    assert not list(tmp_path.parent.glob("cache*/**/ran"))


def test_an_empty_hub_gets_the_branch_that_it_expects(tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=trunk", "hub.git")
    make_app(tmp_path)
    assert "dcg-hub.yml" in hub_files(tmp_path / "hub.git", "trunk")


def test_a_hub_that_takes_only_reviewed_changes(hub, app):
    hook = (
        write_files(hub, {"hooks/update": '#!/bin/sh\n[ "$1" != refs/heads/main ]\n'})
        / "hooks/update"
    )
    hook.chmod(0o755)
    commit_all(write_files(app, {"contracts/more.yaml": contract("more")}))
    assert "pass --branch" in dcg(app, "hub", "publish", expect=2).stderr
    dcg(app, "hub", "publish", "--branch", "app/more")
    commit_all(write_files(app, {"contracts/most.yaml": contract("most")}))
    dcg(app, "hub", "publish", "--branch", "app/more")
    assert git(hub, "rev-list", "--count", "main..app/more") == "2"
    assert not any("more" in path for path in hub_files(hub))


def test_a_newer_hub_is_neither_read_nor_written(hub, app):
    before = edit_hub(hub, {"dcg-hub.yml": "format: 2\n"})
    for command in (["hub", "publish"], ["check"], ["hub", "pull"], ["audit", "--hub"]):
        assert "hub:dcg-hub.yml:1:1" in dcg(app, *command, expect=2).stderr
    assert tip(hub) == before


def start_publishing(root, cache=None):
    environment = os.environ | ({"DCG_CACHE_DIR": str(cache)} if cache else {})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = ["dcg", "hub", "publish"]
    return subprocess.Popen(command, cwd=root, env=environment, start_new_session=True, **pipes)


def test_ten_publishers_at_once_lose_nothing(tmp_path, hub):
    """The hub starts empty, and half of them share one cache."""
    apps = [make_app(tmp_path, f"app{n}", publish=False) for n in range(10)]
    running = [
        start_publishing(app, n % 2 and tmp_path / f"cache{n}") for n, app in enumerate(apps)
    ]
    for process in running:
        assert process.communicate(timeout=120) and process.returncode == 0
    for app in apps:
        assert in_hub(hub, f"projects/{app.name}/tables.json")["tables"][0]["name"] == "orders"
    assert git(hub, "rev-list", "--count", "HEAD") == "10"


@pytest.mark.parametrize(
    "step", ["clone", "fetch", "fast-import", "push", "pre-receive", "post-receive"]
)
def test_a_publisher_that_is_killed_leaves_the_hub_whole(tmp_path, hub, app, step, monkeypatch):
    """It is killed, with every git that it started, as that step of its own or of the hub runs."""
    commit_all(write_files(app, {f"contracts/t{n}.yaml": contract(f"t{n}") for n in range(20)}))
    before, real = hub_files(hub), subprocess.check_output(["which", "git"], text=True).strip()
    scripts = {
        "bin/git": f'#!/bin/sh\ncase " $* " in *" {step} "*) (sleep 0.004; kill -9 0) & ;; esac\n'
        f'{real} "$@"\nstatus=$?\nwait\nexit $status\n',
        f"hub.git/hooks/{step}": "#!/bin/sh\nkill -9 0\n",
    }
    for name in scripts:
        (write_files(tmp_path, {name: scripts[name]}) / name).chmod(0o755)
    monkeypatch.setenv("DCG_CACHE_DIR", str(tmp_path / "cache"))
    with monkeypatch.context() as inner:
        inner.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
        process = start_publishing(app)
    process.communicate(timeout=60)
    assert process.returncode == -signal.SIGKILL
    (hub / "hooks" / step).unlink()
    git(hub, "fsck", "--strict")
    assert len(hub_files(hub)) in (len(before), len(before) + 20)
    dcg(app, "hub", "publish")
    assert len(in_hub(hub, "projects/app/tables.json")["tables"]) == 21
    assert len(hub_files(hub)) == len(before) + 20
