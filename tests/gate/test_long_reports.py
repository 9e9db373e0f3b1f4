"""However much a change breaks, people get one screen of it first."""

import re

import pytest

from tests.gate.dbt_projects import checked
from tests.gate.manifests import column, manifest, model, written
from tests.support.projects import dcg, write_files


def broken(folder, models, columns):
    def side(dropped):
        return manifest(
            *(
                model(column("id"), *(column(f"c{m}_{c}") for c in range(dropped)), name=f"m{m}")
                for m in range(models)
            )
        )

    write_files(folder, {"dcg.yml": "{}"})
    return written(folder, side(columns), side(0))


@pytest.mark.parametrize("models", [1, 6, 7, 30, 31, 32, 33, 200])
def test_the_text_takes_a_screen_and_counts_the_rest(tmp_path, models):
    text = dcg(tmp_path, "check", *broken(tmp_path, models, 1), expect=1).stdout
    assert len(text.splitlines()) <= 40 and "help: keep the column" in text
    counted = sum(map(int, re.findall(r"Not shown: (\d+) error", text)))
    assert text.count(" was removed") + counted == models


def test_verbose_shows_all(tmp_path):
    text = dcg(tmp_path, "check", "--verbose", *broken(tmp_path, 50, 1), expect=1).stdout
    assert text.count("help: keep the column") == 50


def test_a_comment_folds_the_details_away(tmp_path):
    text = dcg(tmp_path, "check", "--format=markdown", *broken(tmp_path, 50, 1), expect=1).stdout
    first_screen, details = text.split("<details>")
    assert len(first_screen.splitlines()) <= 40 and "m0.c0" in first_screen
    assert details.count("keep the column") == 50


def test_many_columns_of_one_model_take_one_waiver_and_its_command_works(tmp_path):
    options = broken(tmp_path, 1, 20)
    text = dcg(tmp_path, "check", *options, expect=1).stdout
    (command,) = re.findall(r"`dcg (waive .*)`", text)
    assert "and: 7 more" in text and len(checked(tmp_path, *options)["findings"]) == 20
    dcg(tmp_path, *command.replace('"..."', "Unused").split(), "--author=Sales")
    checked(tmp_path, *options, expect=0)
