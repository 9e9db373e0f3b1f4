import json
import subprocess

import pytest

from tests.support.hubs import contract, edit_hub, in_hub, make_reader, release, settings
from tests.support.projects import dcg, git
from tests.support.servers import serving

DATED = contract(keys="source: app, deprecation_date: 2030-06-01")


class Service(list):
    status = 200

    def __call__(self, method, path, headers, body):
        if self.status == 200:
            self.append((path, json.loads(body)))
        return self.status, {}

    def events(self):
        found, self[:] = [(one["subscriber"], one["event"]) for _, one in self], []
        return found


@pytest.fixture
def service(tmp_path, app, monkeypatch):
    make_reader(tmp_path)
    release(app, {"contracts/orders.yaml": DATED})
    with serving(found := Service()) as url:
        monkeypatch.setenv("DCG_WEBHOOK_URL", url)
        found.url = url
        yield found


def notify(app, today="2030-01-01", *options, expect=0):
    return dcg(app, "hub", "notify", "--today", today, *options, expect=expect)


def test_each_stage_is_told_once_from_any_machine(tmp_path, app, service, monkeypatch):
    stages = {"2030-01-01": "deprecated", "2030-05-18": "date-near", "2030-06-02": "date-past"}
    for today, event in stages.items():
        notify(app, today)
        assert service.events() == [("reader", event)]
        monkeypatch.setenv("DCG_CACHE_DIR", str(tmp_path / today))
        notify(app, today)
        assert service.events() == []


def test_a_new_subscriber_a_moved_date_and_a_new_contract_are_news(tmp_path, app, service):
    notify(app)
    service.clear()
    make_reader(tmp_path, "later")
    notify(app)
    assert service.events() == [("later", "deprecated")]
    release(
        app,
        {"contracts/orders.yaml": DATED.replace("2030-06", "2030-07").replace("1.0.0", "1.1.0")},
    )
    notify(app)
    assert sorted(service.events()) == [
        (name, event) for name in ("later", "reader") for event in ("deprecated", "new-version")
    ]


def test_a_columns_date_is_told_only_to_its_readers(tmp_path, app, service):
    make_reader(tmp_path, "spared", "app/orders", "--columns", "id")
    dated = "type: text, config: {dbt: {deprecation_date: 2030-06-01}}"
    release(app, {"contracts/orders.yaml": contract(note=dated)})
    notify(app)
    assert [(one["subscriber"], one["subject"]) for _, one in service] == [
        ("reader", "orders.note")
    ]


def test_a_dry_run_sends_and_records_nothing(hub, app, service):
    before = git(hub, "rev-parse", "HEAD")
    assert "would tell reader" in notify(app, "2030-01-01", "--dry-run").stdout
    assert (service, git(hub, "rev-parse", "HEAD")) == ([], before)


def test_a_notice_that_did_not_arrive_is_sent_by_the_next_run(app, service):
    service.status = 403
    assert service.url not in notify(app, expect=2).output
    service.status = 200
    notify(app)
    assert service.events() == [("reader", "deprecated")]


def test_two_runs_at_once_send_it_once(app, service):
    runs = [
        subprocess.Popen(["dcg", "hub", "notify", "--today", "2030-01-01"], cwd=app)
        for _ in range(3)
    ]
    assert [run.wait(60) for run in runs] == [0, 0, 0]
    assert service.events() == [("reader", "deprecated")]


def test_a_notice_that_a_dead_run_claimed_is_sent_later(hub, app, service):
    notify(app)
    service.clear()
    (key,) = in_hub(hub, "projects/app/notices.json")["sent"]
    edit_hub(
        hub, {"projects/app/notices.json": json.dumps({"format": 1, "sending": {key: ["x", 0]}})}
    )
    notify(app)
    assert service.events() == [("reader", "deprecated")]


def test_routes_choose_by_subscriber_and_only_a_past_date_pages(
    tmp_path, app, service, monkeypatch
):
    make_reader(tmp_path, "other")
    routes = "[{to: slack, url_env: THEIRS, consumer: reader}, {to: pagerduty, consumer: Reader}]"
    release(app, {"dcg.yml": settings("app", f"health: {{alerts: {routes}}}")})
    monkeypatch.setenv("THEIRS", f"{service.url}/slack")
    monkeypatch.setenv("DCG_PAGERDUTY_URL", f"{service.url}/page")
    monkeypatch.setenv("DCG_PAGERDUTY_KEY", "key")
    assert "no route tells other" in notify(app).stderr
    assert [path for path, _ in service] == ["/slack"]
    notify(app, "2030-06-02")
    assert [path for path, _ in service] == ["/slack", "/slack", "/page"]
    assert "was due to be removed on 2030-06-01" in service[2][1]["payload"]["summary"]
