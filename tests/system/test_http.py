import pytest

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system import http
from tests.support.servers import serving


@pytest.mark.parametrize(
    ("status", "retry_after", "requests"), [(429, "0.5", 4), (503, "0", 4), (413, "0", 1)]
)
def test_only_a_passing_fault_is_tried_again(monkeypatch, status, retry_after, requests):
    monkeypatch.setattr(http, "FIRST_PAUSE_SECONDS", 0)
    seen = []
    answer = (status, {}, {"Retry-After": retry_after})
    with serving(lambda *request: seen.append(request) or answer) as url:
        assert http.send("POST", url, body=b"{}").status == status
    assert len(seen) == requests


def test_a_document_is_asked_for_once_and_redirects_are_followed():
    seen = []
    answers = {"/old": (302, {}, {"Location": "/new"}), "/new": (200, 7), "/busy": (503, {})}
    with serving(lambda method, path, *rest: seen.append(path) or answers[path]) as url:
        assert http.fetch_document(f"{url}/old") == b"7"
        with pytest.raises(DcgError, match="503"):
            http.fetch_document(f"{url}/busy")
    assert seen == ["/old", "/new", "/busy"]


def test_an_endless_answer_is_not_read_whole(monkeypatch):
    monkeypatch.setattr(http, "MAX_FILE_BYTES", 10)
    with serving(lambda *request: (200, "x" * 1000)) as url:
        assert len(http.send("GET", url).body) == 11


def test_an_answer_that_breaks_off_is_asked_for_again(monkeypatch):
    monkeypatch.setattr(http, "FIRST_PAUSE_SECONDS", 0)
    answers = [(200, 7), (200, 7, {"Transfer-Encoding": "chunked"})]
    with serving(lambda *request: answers.pop()) as url:
        assert http.send("GET", url).body == b"7"
    assert answers == []
