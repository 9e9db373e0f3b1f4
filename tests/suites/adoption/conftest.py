import pytest


@pytest.fixture(autouse=True)
def with_proof(monkeypatch):
    monkeypatch.delenv("DCG_NO_PROOF")
