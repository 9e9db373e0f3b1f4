import pytest

from tests.support.projects import copy_sample, dbt, dcg, write_files


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The sample project, generated for both catalogs and built."""
    root = copy_sample(tmp_path_factory.mktemp("sample"))
    settings = (root / "dcg.yml").read_text("utf-8") if (root / "dcg.yml").exists() else ""
    write_files(root, {"dcg.yml": f"{settings}\ngenerate: {{catalogs: [datahub, openmetadata]}}"})
    dcg(root, "generate")
    dbt(root, "build")
    return root
