import json

import pytest

from dbt_contracts_gen.system import http
from tests.support.projects import dcg, write_files
from tests.support.servers import SchemaRegistry, serving
from tests.support.topics import TOPIC, field, orders

SUBJECT = "checkout.orders-value"
BREAKING = orders(field("total", "double"))


@pytest.fixture
def registry(tmp_path, monkeypatch):
    write_files(tmp_path, {TOPIC: orders()})
    monkeypatch.setattr(http, "FIRST_PAUSE_SECONDS", 0)
    for name in ("TOKEN", "USERNAME", "PASSWORD", "CA_FILE"):
        monkeypatch.delenv(f"SCHEMA_REGISTRY_{name}", raising=False)
    with serving(state := SchemaRegistry()) as url:
        monkeypatch.setenv("SCHEMA_REGISTRY_URL", url)
        yield state


def test_a_subject_from_new_to_refused(tmp_path, registry):
    assert "new to the registry" in dcg(tmp_path, "registry", "check").stdout
    assert "would register" in dcg(tmp_path, "registry", "publish", "--dry-run").stdout
    assert (registry.versions, registry.modes) == ({}, {})

    dcg(tmp_path, "registry", "publish")
    assert registry.versions == {SUBJECT: [json.loads(orders())]}
    assert registry.modes == {SUBJECT: "BACKWARD_TRANSITIVE"}
    assert "already registered as version 1" in dcg(tmp_path, "registry", "publish").stdout
    assert "compatible under BACKWARD_TRANSITIVE" in dcg(tmp_path, "registry", "check").stdout

    write_files(tmp_path, {TOPIC: BREAKING})
    assert "MISMATCH" in dcg(tmp_path, "registry", "check", expect=1).stdout
    assert "registry-refused" in dcg(tmp_path, "registry", "publish", expect=1).stdout
    assert len(registry.versions[SUBJECT]) == 1


def test_a_refused_schema_leaves_the_mode_as_it_was(tmp_path, registry):
    registry.versions[SUBJECT] = [json.loads(orders())]
    assert "registry-mode-differs" in dcg(tmp_path, "registry", "check").stdout
    write_files(tmp_path, {TOPIC: BREAKING})
    dcg(tmp_path, "registry", "publish", expect=1)
    assert registry.modes == {}


def test_settings_name_a_subject_and_its_mode(tmp_path, registry):
    settings = f"registry: {{schemas: {{{TOPIC}: {{subject: 'a/b c', compatibility: FULL}}}}}}"
    dcg(write_files(tmp_path, {"dcg.yml": settings}), "registry", "publish")
    assert registry.modes == {"a/b c": "FULL"}


@pytest.mark.parametrize(
    ("variables", "header"),
    [({"USERNAME": "ci", "PASSWORD": "pw"}, "Basic Y2k6cHc="), ({"TOKEN": "t0"}, "Bearer t0")],
)
def test_credentials_come_from_the_environment(tmp_path, registry, monkeypatch, variables, header):
    registry.authorization = header
    assert "SCHEMA_REGISTRY_USERNAME" in dcg(tmp_path, "registry", "check", expect=2).stderr
    for name, value in variables.items():
        monkeypatch.setenv(f"SCHEMA_REGISTRY_{name}", value)
    dcg(tmp_path, "registry", "check")


def test_a_rate_limit_is_waited_out_but_not_forever(tmp_path, registry):
    registry.busy = 3
    dcg(tmp_path, "registry", "check")
    registry.busy = 4
    assert "rate limit" in dcg(tmp_path, "registry", "check", expect=2).stderr


@pytest.mark.parametrize(
    "answer", [(200, "a login page"), (404, {}), (302, {}, {"Location": "/x"})]
)
def test_a_server_that_is_no_registry_is_never_a_pass(tmp_path, registry, answer):
    paths = []
    with serving(lambda method, path, *rest: paths.append(path) or answer) as url:
        dcg(tmp_path, "registry", "check", "--url", url, expect=2)
    assert "/x" not in paths


def test_a_server_that_hangs_up_is_an_error_that_keeps_the_address_secret(monkeypatch):
    monkeypatch.setattr(http, "FIRST_PAUSE_SECONDS", 0)
    with serving(lambda *request: ()) as url, pytest.raises(http.DcgError) as caught:
        http.send("POST", f"{url}/secret", body=b"{}")
    assert f"cannot reach {url}" in str(caught.value)
    assert "secret" not in str(caught.value)
