import pytest

from tests.support.hubs import make_app, make_hub


@pytest.fixture
def hub(tmp_path):
    return make_hub(tmp_path)


@pytest.fixture
def app(tmp_path, hub):
    return make_app(tmp_path)
