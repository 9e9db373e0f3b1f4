"""Lineage that is joined from each project's summary, against the same models in one project."""

import random
from collections import defaultdict

import msgspec
import pytest

from dbt_contracts_gen.hub.layout import encoded
from dbt_contracts_gen.impact.subscribers import Subscribers
from dbt_contracts_gen.impact.usage import columns_read, usage_of
from dbt_contracts_gen.model.consumer import Consumer, Read
from dbt_contracts_gen.model.impact import Effect
from dbt_contracts_gen.model.usage import Usage
from tests.support.projects import make_project, opened

PROJECTS = ("p0", "p1", "p2", "p3")
COLUMNS = ["a", "b", "c", "d"]


def random_models(chance):
    """By name: the project, the parents, the columns, and the query with a hole for each parent."""
    models = {"root": ("p0", [], COLUMNS, "select 1 as a, 2 as b, 3 as c, 4 as d")}
    for number in range(12):
        parent, other = chance.choice(list(models)), chance.choice(list(models))
        have, more = models[parent][2], chance.choice(models[other][2])
        kept, key = chance.sample(have, chance.randint(1, len(have))), chance.choice(have)
        listed, new = ", ".join(f"x.{name}" for name in kept), f"n{number}"
        columns, parents, sql = chance.choice(
            [
                (have, [parent], "select * from {0}"),
                (kept, [parent], f"select {listed} from {{0}} x"),
                (kept, [parent], f"select {listed} from {{0}} x where x.{key} > 0"),
                ([*kept, new], [parent], f"select {listed}, x.{key} + 1 as {new} from {{0}} x"),
                (
                    [*kept, new],
                    [parent, other],
                    f"select {listed}, y.{more} as {new} from {{0}} x, {{1}} y",
                ),
                (have, [parent], "select {{{{ unknown() }}}} from {0}"),
            ]
        )
        models[f"m{number}"] = PROJECTS[number // 3], parents, columns, sql
    return models


def analysis_of(root, models, project, subscribers=None):
    """Of that project's models, or of them all."""
    files, foreign = {}, set()
    for name, (home, parents, _, sql) in models.items():
        if project in (None, home):
            far = {one for one in parents if project not in (None, models[one][0])}
            calls = (
                f"{{{{ source('up', '{p}') }}}}" if p in far else f"{{{{ ref('{p}') }}}}"
                for p in parents
            )
            files[f"models/{name}.sql"], foreign = sql.format(*calls), foreign | far
    tables = ", ".join(f"{{name: {name}}}" for name in foreign)
    found = opened(
        make_project(root, files | {"models/_.yml": f"sources: [{{name: up, tables: [{tables}]}}]"})
    )
    return found.analysis(found.manifest_of_files, subscribers=subscribers), foreign


class Summaries:
    def __init__(self):
        self.reads, self.usages = defaultdict(lambda: defaultdict(list)), {}

    def subscribers(self, project, model=None):
        return [Consumer(n, n, reads=tuple(r), in_hub=True) for n, r in self.reads[project].items()]

    def load(self, crossings):
        pass

    def usage(self, project, subscriber, read, columns):
        return self.usages[subscriber.name, read.model]


@pytest.mark.parametrize("seed", range(25))
def test_a_change_reaches_the_same_models_as_in_one_project(tmp_path, seed):
    chance, hub = random.Random(seed), Summaries()
    models = random_models(chance)
    for project in PROJECTS[1:]:
        analysis, foreign = analysis_of(tmp_path / project, models, project)
        for name in sorted(foreign):
            usage = usage_of(analysis, analysis.graph.tables[f"up.{name}"], models[name][2])
            hub.usages[project, name] = msgspec.json.decode(encoded(usage), type=Usage)
            read = columns_read(usage)
            hub.reads[models[name][0]][project].append(Read(name, None, read and tuple(read)))
    whole = analysis_of(tmp_path / "whole", models, None)[0]
    joined = analysis_of(tmp_path / "p0", models, "p0", Subscribers("p0", hub))[0]
    for column in (*COLUMNS, None):
        long_way, shortcut = (
            {
                r.name: r.effect
                for r in one.impact(one.graph.find("root"), column).hurt
                if r.kind == "model"
            }
            for one in (whole, joined)
        )
        assert shortcut == long_way
        assert column or set(long_way.values()) == {Effect.AFFECTED}
