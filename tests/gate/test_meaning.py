"""Service levels, notice periods and guarantees are compared by what they mean."""

import json
import random

import pytest
import yaml

from dbt_contracts_gen.compare.claim_index import Claims
from dbt_contracts_gen.model.schedules import comes_later
from tests.gate.contracts import contract
from tests.support.projects import dcg, write_files


def findings(folder, old, new):
    write_files(folder, {"old.yaml": old, "new.yaml": new})
    said = dcg(folder, "diff", "old.yaml", "new.yaml", "--format=json", expect=None).stdout
    return {f["rule"]: f for f in json.loads(said)["findings"] if "bump" not in f["rule"]}


def daily(cron):
    return {"frequency": {"interval": "daily", "cron": cron}}


def kept_for(period):
    return {"retention": {"period": period}}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (daily("0 7 * * *"), daily("0 15 * * *"), ["service-level-weakened"]),
        (daily("0 7 * * *"), daily("30 6 * * *"), ["service-level-raised"]),
        (daily("0 7 * * *"), daily("0 7 * * 1-5"), ["service-level-weakened"]),
        (daily("0 7 * * 1"), daily("0 7 * * 2"), ["service-level-changed"]),
        (daily("0 7 * * *"), daily(None), ["service-level-changed"]),
        (daily("0 0 * * 0-6"), daily("@daily"), []),
        (daily("0 7 * * MON-FRI"), daily("00 07 * * 1,2,3,4,5"), []),
        (kept_for("P1Y"), kept_for("P12M"), []),
        (kept_for("18 months"), kept_for("P1Y6M"), []),
        (kept_for("P1Y"), kept_for("P360D"), ["service-level-weakened"]),
        (kept_for("P1Y"), kept_for("P11M"), ["service-level-weakened"]),
    ],
)
def test_two_levels(tmp_path, old, new, expected):
    sides = (contract(servicelevels=levels) for levels in (old, new))
    assert list(findings(tmp_path, *sides)) == expected


@pytest.mark.parametrize(
    ("old", "new", "blocks"),
    [("P3M", "P1D", True), (None, "P1M", True), ("P6M", None, True), (None, "P3M", False)],
)
def test_a_model_s_own_notice_period_goes_before_the_contract_s(tmp_path, old, new, blocks):
    sides = (contract(model={"config": {"dbt": {"notice_period": own}}}) for own in (old, new))
    assert ("notice-period-shortened" in findings(tmp_path, *sides)) == blocks


def test_each_table_has_its_own_level(tmp_path):
    def side(**years):
        levels = (
            {"property": "retention", "value": n, "unit": "y", "element": table}
            for table, n in years.items()
        )
        tables = [{"name": name, "properties": [{"name": "id"}]} for name in years]
        head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "yard", "version": "1.0.0"}
        return yaml.dump(head | {"status": "active", "schema": tables, "slaProperties": [*levels]})

    found = findings(tmp_path, side(gates=2, visits=2), side(gates=1, visits=2))
    assert "retention of gates changed" in found["service-level-weakened"]["message"]


@pytest.mark.parametrize("cron", ["", "* * * *", "0 7 L * *", "*/0 * * * *", "0 0 7 * * ?"])
def test_a_cron_that_we_cannot_read_is_not_ranked(cron):
    assert comes_later("0 7 * * *", cron) is None


@pytest.mark.parametrize("seed", range(15))
def test_filing_claims_by_column_gives_what_comparing_every_pair_does(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    options = {"required": [True], "unique": [True], "primaryKey": [True], "minimum": [0, 5]}
    options |= {"maximum": [5, 9], "enum": [[1, 2], [1, 2, 7]]}

    def side():
        some = (chance.sample(sorted(options), chance.randrange(4)) for _ in "abc")
        fields = {
            name: {"type": "integer"} | {key: chance.choice(options[key]) for key in keys}
            for name, keys in zip("abc", some, strict=True)
        }
        signs = chance.sample(["a < b", "a <= b", "b > c", "a + b > c", "c > 0"], 2)
        rules = [{"expression": text} for text in signs]
        return contract(model={"fields": fields, "config": {"dbt": {"rules": rules}}})

    def compared():
        return dcg(tmp_path, "diff", "old.yaml", "new.yaml", expect=None).stdout

    write_files(tmp_path, {"old.yaml": side(), "new.yaml": side()})
    filed = compared()
    monkeypatch.setattr(Claims, "near", lambda self, claim: list(self))
    assert "[" in filed and filed == compared()


def test_a_rule_with_a_thousand_alternatives(tmp_path):
    def side(factor):
        text = " or ".join(f"id + {n} > amount * {factor}" for n in range(1000))
        return contract(model={"config": {"dbt": {"rules": [{"expression": text}]}}})

    assert list(findings(tmp_path, side(2), side(3))) == ["check-removed"]


def test_the_schedule_of_an_odcs_frequency_is_its_delivery_time(tmp_path):
    def side(hour):
        level = {"property": "frequency", "value": 1, "unit": "d", "schedule": f"0 {hour} * * *"}
        head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "yard", "version": "1.0.0"}
        return yaml.dump(head | {"status": "active", "slaProperties": [level]})

    assert list(findings(tmp_path, side(7), side(15))) == ["service-level-weakened"]
