import pytest

from tests.support.hubs import make_app, make_dbt_reader, make_hub
from tests.support.projects import commit_all, dcg


@pytest.fixture
def hub(tmp_path):
    return make_hub(tmp_path)


@pytest.fixture
def app(tmp_path, hub):
    return make_app(tmp_path)


@pytest.fixture
def mid(tmp_path, app):
    notes = "select id, upper(note) as note from {{ source('app', 'orders') }}"
    root = make_dbt_reader(tmp_path, "mid", {"models/notes.sql": notes})
    dcg(root, "hub", "subscribe", "app/orders")
    dcg(root, "generate")
    commit_all(root)
    return root
