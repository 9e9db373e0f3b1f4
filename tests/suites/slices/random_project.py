"""A dbt project with every kind of file, and random edits to each kind."""

import random

import yaml

from tests.support.projects import EMPTY_PROJECT

MODELS = 48
FOLDERS = ("staging", "core", "core/sales", "marts")
SQL_EDITS = (
    "select id, upper(note) as note from ({}) as was",
    "select * from ({}) as was where id > 0",
    "select id from ({}) as was",
    "with was as ({}) select id, note from was",
)
NOTES = (
    "{{ tidy('note') }}",
    "{{ wrapped('note') }}",
    "{{ kit.shout('note') }}",
    "note || '{{ var('suffix') }}'",
    "note || '{{ var('su' ~ 'ffix') }}'",
    "note || {{ dbt.last_day('current_date', 'month') }}",
    "(select max(note) from {{ lookup() }})",
)
MACROS = {
    "tidy": "{% macro tidy(x) %}trim({{ x }}){% endmacro %}",
    "wrapped": "{% macro wrapped(x) %}lower({{ tidy(x) }}){% endmacro %}",
    "lookup": "{% macro lookup() %}{{ ref('m1') }}{% endmacro %}",
    "readers": "{% macro readers() %}{{ return(['bi', 'ml']) }}{% endmacro %}",
    "owner": "{% macro owner() %}{{ return('finance') }}{% endmacro %}",
    "is_small": "{% test is_small(model, column_name) %}"
    "select * from {{ model }} where {{ column_name }} > 9{% endtest %}",
}
SEMANTIC = """
semantic_models:
  - name: sales
    model: ref('m20')
    defaults: {agg_time_dimension: sold_on}
    entities: [{name: sale, type: primary, expr: id}]
    dimensions: [{name: sold_on, type: time, type_params: {time_granularity: day}}]
    measures: [{name: notes, agg: count, expr: note}]
metrics: [{name: notes, label: Notes, type: simple, type_params: {measure: notes}}]
exposures: [{name: kpis, type: dashboard, owner: {name: BI}, depends_on: ["metric('notes')"]}]
"""
OTHER_FILES = {
    "packages.yml": "packages: [{local: kit}]",
    "kit/dbt_project.yml": "name: kit",
    "kit/macros/shout.sql": "{% macro shout(x) %}upper({{ x }}){% endmacro %}",
    "kit/models/boxed.sql": "select id, note from {{ ref('m2') }}",
    "kit/models/reboxed.sql": "select id, note from {{ ref('boxed') }}",
    "seeds/codes.csv": "id,note\n1,a\n",
    "snapshots/history.sql": "{% snapshot history %}"
    "{{ config(unique_key='id', strategy='check', check_cols='all') }}"
    "select id, note from {{ ref('m4') }}{% endsnapshot %}",
    "snapshots/kept.yml": "snapshots: [{name: kept, relation: \"ref('m5')\", "
    "config: {unique_key: id, strategy: check, check_cols: all}}]",
    "models/sources.yml": "sources: [{name: raw, tables: [{name: a}, {name: b}]}]",
    "models/exposures.yml": "exposures: [{name: board, type: dashboard, owner: {name: BI}, "
    "depends_on: [\"ref('m3', v=2)\", \"ref('m22')\"]}]",
    "models/groups.yml": "groups: [{name: sellers, owner: {name: Sales}}]",
    "models/semantic.yml": SEMANTIC,
    "models/metricflow_time_spine.sql": "select current_date as date_day",
    "models/docs.md": "{% docs a_note %}A note.{% enddocs %}",
    "models/units.yml": "unit_tests: [{name: unit, model: m7, given: [], expect: {rows: []}}]",
    "models/draft.sql": "{{ ref('nothing') }}",
    ".dbtignore": "models/draft.sql\n",
    "tests/has_notes.sql": "select * from {{ ref('m10') }} where note is null",
    "tests/agree.sql": "select id from {{ ref('m13') }} except select id from {{ ref('m14') }}",
    "tests/tests.yml": "data_tests: [{name: has_notes, config: {severity: error}}]",
    "analyses/look.sql": "select note from {{ ref('m11') }}",
    "elsewhere/linked.sql": "select id, note from {{ ref('m8') }}",
}
LINKS = {"models/linked.sql": "../elsewhere/linked.sql"}
# What each of these models reads in place of another model.
TABLES = {38: "history", 17: "kept", 19: "reboxed", 23: "codes", 25: "linked"}


class RandomProject:
    def __init__(self):
        chance = random.Random(0)
        self.entries, self.sql, self.folders = {}, {}, {}
        self.others = OTHER_FILES | {f"macros/{name}.sql": text for name, text in MACROS.items()}
        self.settings = yaml.safe_load(EMPTY_PROJECT["dbt_project.yml"]) | {
            "vars": {"suffix": "a", "sales_schema": "sales", "unused": 1},
            "models": {"shop": {"core": {"sales": {"+schema": "sales"}}}},
        }
        self.last_edited = "m7"
        for number in range(MODELS):
            self._add(number, chance)

    def _add(self, number, chance):
        name, tests, table = f"m{number}", ["not_null"], "source('raw', 'a')"
        if number in TABLES:
            table = f"ref('{TABLES[number]}')"
        elif number % 12:
            table = self.ref_to(chance.choice(sorted(self.entries)), chance)
            tests.append({"relationships": {"arguments": {"to": table, "field": "id"}}})
        columns = [
            {
                "name": "id",
                "data_type": "bigint",
                "data_tests": tests + ["is_small"] * (number > 44),
            },
            {"name": "note", "data_type": "varchar"},
        ]
        config = {"contract": {"enforced": number % 4 > 0 or number == 20}}
        entry = {"name": name, "columns": columns, "config": config}
        if number % 3 == 0:
            dated = {"deprecation_date": chance.choice(["2020-01-01", "2099-01-01"])}
            first = {"v": 1, "defined_in": f"first_of_{number}", **dated}
            entry |= {"latest_version": chance.choice([1, 2]), "versions": [first, {"v": 2}]}
        listed = "*" if number % 2 and number % 12 else "id, note"
        if 26 <= number < 26 + len(NOTES):
            listed = f"id, {NOTES[number - 26]} as note"
        sql = f"select {listed} from {{{{ {table} }}}}"
        if number == 34:
            sql = "{{ config(grants={'select': readers()}) }} " + sql
        if number == 33:
            sql = "{{ config(schema=context['ow' ~ 'ner']()) }} " + sql
        if number == 35:
            config |= {"group": "sellers", "alias": "taken"}
        if number == 25:
            config["schema"] = "{{ var('sales_schema') }}"
        if number == 37:
            entry["description"] = "{{ doc('a_note') }}"
        self.entries[name], self.sql[name] = entry, sql
        self.folders[name] = FOLDERS[number * len(FOLDERS) // MODELS]

    def ref_to(self, name, chance):
        pin = chance.choice(["", ", v=1", ", v=2"]) if "versions" in self.entries[name] else ""
        return f"ref('{name}'{pin})"

    def files(self):
        """Five models share each YAML file."""
        files = EMPTY_PROJECT | self.others | {"dbt_project.yml": yaml.dump(self.settings)}
        shared = {}
        for name, entry in self.entries.items():
            stems = [v.get("defined_in", f"{name}_v{v['v']}") for v in entry.get("versions", ())]
            files |= {
                f"models/{self.folders[name]}/{s}.sql": self.sql[name] for s in stems or [name]
            }
            shared.setdefault(f"models/part_{int(name[1:]) // 5}.yml", []).append(entry)
        return files | {path: yaml.dump({"models": some}) for path, some in shared.items()}

    def pick(self, chance, *, versioned=None):
        fitting = (n for n, e in self.entries.items() if versioned in (None, "versions" in e))
        self.last_edited = chance.choice(sorted(fitting))
        return self.last_edited


def plain_sql(project, chance):
    """To the model that was edited last, so that a warm cache has something to offer."""
    name = project.last_edited if project.last_edited in project.entries else project.pick(chance)
    project.sql[name] = chance.choice(SQL_EDITS).format(project.sql[name])


def model_sql(project, chance):
    project.pick(chance)
    plain_sql(project, chance)


def model_config(project, chance):
    configs = ("alias='moved'", "alias='taken'", "schema='s'", "enabled=false", "access='private'")
    project.sql[project.pick(chance, versioned=False)] += (
        f" {{{{ config({chance.choice(configs)}) }}}}"
    )


def model_ref(project, chance):
    name = project.pick(chance)
    earlier = [other for other in sorted(project.entries) if int(other[1:]) < int(name[1:])]
    table = project.ref_to(chance.choice(earlier), chance) if earlier else "source('raw', 'b')"
    project.sql[name] = f"select id, note from {{{{ {table} }}}}"


def model_file(project, chance):
    name = project.pick(chance)
    if chance.random() < 0.5:
        del project.entries[name]
    else:
        project.folders[name] = chance.choice(FOLDERS)


def model_yaml(project, chance):
    columns = project.entries[project.pick(chance)]["columns"]
    match chance.randrange(3):
        case 0:
            del columns[1:]
        case 1:
            del columns[0]["data_tests"][chance.randrange(2) :]
        case _:
            columns[0]["data_type"] = "integer"


def model_versions(project, chance):
    entry = project.entries[project.pick(chance, versioned=True)]
    if chance.random() < 0.5:
        entry["latest_version"] = 3 - entry["latest_version"]
    else:
        entry["versions"][1]["columns"] = [{"include": ["id"]}]


def folder_config(project, chance):
    level = project.settings["models"]["shop"]
    name = project.pick(chance)
    steps = project.folders[name].split("/") + [name] * chance.randrange(2)
    for step in steps:
        level = level.setdefault(step, {})
    configs = (
        {"+schema": "other"},
        {"+materialized": chance.choice(["table", "ephemeral"])},
        {"+enabled": False},
        {"+tags": ["daily"]},
        {"+grants": {"select": ["bi"]}},
        {"+post-hook": "delete from {{ this }} where id in (select id from {{ ref('codes') }})"},
    )
    level |= chance.choice(configs)


def project_setting(project, chance):
    settings = (
        {"version": "2.0"},
        {"seeds": {"shop": {"codes": {"+column_types": {"note": "varchar(1)"}}}}},
        {"snapshots": {"+schema": "past"}},
        {"data_tests": {"shop": {"+severity": "warn"}}},
        {"models": project.settings["models"] | {"kit": {"+materialized": "ephemeral"}}},
        {"on-run-start": ["create macro trim(x) as x"]},
    )
    project.settings |= chance.choice(settings)


def variable(project, chance):
    project.settings["vars"][chance.choice(["suffix", "sales_schema", "unused"])] = "other"


def _one_of(*edits):
    """Each is a file, and what to replace in it. None takes the file away."""

    def edit(project, chance):
        path, old, new = chance.choice(edits)
        if new is None:
            project.others.pop(path, None)
        else:
            text = project.others.get(path, "")
            project.others[path] = text.replace(old, new) if old and text else new

    return edit


DATEADD = "{% macro duckdb__dateadd(datepart, interval, from_date_or_timestamp) %}1{% endmacro %}"
_SCHEMA = "{% macro generate_schema_name(name, node) %}{{ name or 'main' }}{% endmacro %}"
EDITS = {
    "model SQL": model_sql,
    "model config": model_config,
    "model ref": model_ref,
    "model file": model_file,
    "model YAML": model_yaml,
    "model versions": model_versions,
    "folder config": folder_config,
    "project setting": project_setting,
    "variable": variable,
    "macro": _one_of(
        ("macros/tidy.sql", "trim", "ltrim"),
        ("macros/wrapped.sql", "lower", " LOWER"),
        ("macros/lookup.sql", "m1", "m2"),
        ("macros/readers.sql", ", 'ml'", ""),
        ("macros/owner.sql", "finance", "sales"),
        ("macros/tidy.sql", "", None),
    ),
    "macro that dbt calls": _one_of(
        ("macros/dateadd.sql", "", DATEADD),
        ("macros/dateadd.sql", "", DATEADD),
        ("macros/schema.sql", "", _SCHEMA),
    ),
    "generic test": _one_of(("macros/is_small.sql", "9", "99"), ("macros/is_small.sql", "", None)),
    "singular test": _one_of(
        ("tests/has_notes.sql", "is null", "is null and false"),
        ("tests/agree.sql", "", None),
        ("tests/tests.yml", "error", "warn"),
    ),
    "snapshot": _one_of(
        ("snapshots/history.sql", "id, note", "id"),
        ("snapshots/history.sql", "'m4'", "'m8'"),
        ("snapshots/kept.yml", "unique_key: id", "unique_key: note"),
        ("snapshots/history.sql", "", None),
    ),
    "package": _one_of(
        ("kit/macros/shout.sql", "upper", "lower"),
        ("kit/models/boxed.sql", "id, note", "id, 'x' as note"),
        ("kit/models/reboxed.sql", "id, note", "id"),
        ("kit/dbt_project.yml", "", "name: kit\nmodels: {kit: {+enabled: false}}"),
    ),
    "seed": _one_of(("seeds/codes.csv", "1,a", "1,b"), ("seeds/codes.csv", "note", "label")),
    "source": _one_of(
        ("models/sources.yml", "{name: a}", "{name: a, identifier: c}"),
        ("models/sources.yml", "{name: a}, ", ""),
    ),
    "reader": _one_of(
        ("models/exposures.yml", "v=2", "v=1"),
        ("models/semantic.yml", "measure: notes", "measure: lost"),
        ("models/units.yml", "m7", "lost"),
        ("analyses/look.sql", "m11", "lost"),
    ),
    "time spine": _one_of(("models/metricflow_time_spine.sql", "", None)),
    "docs and groups": _one_of(
        ("models/docs.md", "a_note", "the_note"),
        ("models/docs.md", "A note", "Some words"),
        ("models/groups.yml", "sellers", "buyers"),
    ),
    "files as dbt sees them": _one_of(
        (".dbtignore", "draft.sql", "draft.sql\nmodels/marts/m47.sql"),
        ("models/draft.sql", "nothing", "still_nothing"),
        ("elsewhere/linked.sql", "id, note", "id, null as note"),
        ("models/LOUD.SQL", "", "select id from {{ ref('m3', v=1) }}"),
    ),
}
