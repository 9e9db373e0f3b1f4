"""What a slice holds. The slices suite has real dbt show that it is enough."""

import pytest

from dbt_contracts_gen.dbt_project.inputs import read_inputs
from dbt_contracts_gen.dbt_project.slices.extent import Extent, slice_projects
from dbt_contracts_gen.dbt_project.slices.text import Unsliceable
from dbt_contracts_gen.system.files import Folder
from tests.support.projects import EMPTY_PROJECT, make_project

PLAN = "{% macro dcg_audit_of__orders() %}{{ ref('orders') }} LIMIT {% endmacro %}\n"
PROJECT = {
    "models/grandparent.sql": "select 'grandparent'",
    "models/parent.sql": "select id from {{ ref('grandparent') }}",
    "models/parent.yml": "models: [{name: parent, columns: [{name: id, data_tests: [unique]}]}]",
    "models/orders.sql": "select * from {{ ref('parent') }}",
    "models/reader.sql": "{% for name in ['orders'] %}{{ ref(name) }}{% endfor %}",
    "models/stranger.sql": "select 'the orders'",
    "macros/dcg/audit.sql": "{% macro audit() %}{% endmacro %}\n" + PLAN,
}
EDIT = {"models/orders.sql": "select id from {{ ref('parent') }}"}


def head_slice(folder, change, both=None):
    base = PROJECT | (both or {})
    roots = make_project(folder / "base", base), make_project(folder / "head", base | change)
    return slice_projects(
        *(read_inputs(Folder(root), Folder(root)) for root in roots), Extent()
    ).head


def test_readers_are_whole_parents_untested_and_strangers_left_out(tmp_path):
    files = head_slice(tmp_path, EDIT)
    assert files["models/reader.sql"].decode() == PROJECT["models/reader.sql"]
    assert files["models/parent.sql"].decode() == PROJECT["models/parent.sql"]
    assert b"name: id" in files["models/parent.yml"] and b"unique" not in files["models/parent.yml"]
    assert files["models/grandparent.sql"].endswith(b"select 1")
    assert "models/stranger.sql" not in files


def test_a_model_that_may_switch_itself_off_keeps_its_code(tmp_path):
    switched = {"models/grandparent.sql": "{{ config(enabled=var('on')) }}"}
    assert b"var('on')" in head_slice(tmp_path, EDIT, switched)["models/grandparent.sql"]


@pytest.mark.parametrize("items", ["*", "id, g.*", "{{ all_of('g') }}", "/* all */ *"])
def test_a_model_whose_columns_may_pass_through_a_parent_keeps_its_code(tmp_path, items):
    parent = {"models/parent.sql": f"select {items} from {{{{ ref('grandparent') }}}} as g"}
    assert b"'grandparent'" in head_slice(tmp_path, EDIT, parent)["models/grandparent.sql"]


def test_a_model_whose_macro_works_out_a_name_may_read_any_model(tmp_path):
    both = {
        "macros/pick.sql": "{% macro pick(n) %}{{ ref('ord' ~ n) }}{% endmacro %}"
        "{% macro picked() %}{{ pick('ers') }}{% endmacro %}",
        "models/picker.sql": "select * from {{ picked() }}",
    }
    files = head_slice(tmp_path, EDIT, both)
    assert "models/picker.sql" in files and "models/stranger.sql" not in files


def test_a_test_that_hands_a_name_to_a_macro_keeps_that_model(tmp_path):
    both = {"macros/m.sql": "{% macro rows_of(name) %}{{ ref(name) }}{% endmacro %}"}
    files = head_slice(tmp_path, {"tests/t.sql": "{{ rows_of('parent') }}"}, both)
    assert b"unique" in files["models/parent.yml"]


def test_a_regenerated_audit_keeps_the_slice(tmp_path):
    audit = {"macros/dcg/audit.sql": PROJECT["macros/dcg/audit.sql"].replace("LIMIT", "5")}
    assert "models/stranger.sql" not in head_slice(tmp_path, EDIT | audit)


SETTINGS = EMPTY_PROJECT["dbt_project.yml"]
STRANGER = "models/stranger.sql"


@pytest.mark.parametrize(
    ("change", "both"),
    [
        (
            {"macros/inner.sql": "{% macro inner() %}2{% endmacro %}"},
            {
                "macros/outer.sql": "{% macro outer() %}{{ inner() }}{% endmacro %}",
                STRANGER: "{{ outer() }}",
            },
        ),
        (
            {"tests/generic/odd.sql": "{% test odd(model) %}{% endtest %}"},
            {"models/s.yml": "models: [{name: stranger, data_tests: [odd]}]"},
        ),
        ({"dbt_project.yml": SETTINGS + "vars: {day: 2}"}, {STRANGER: "{{ var('day', 1) }}"}),
        ({"dbt_project.yml": SETTINGS + "vars: {day: 2}"}, {STRANGER: "{{ var('d' ~ 'ay') }}"}),
        ({"dbt_project.yml": SETTINGS + "models: {shop: {stranger: {+schema: s}}}"}, {}),
        (
            {"models/docs.md": "No docs."},
            {
                "models/docs.md": "{% docs words %}{% enddocs %}",
                "models/s.yml": "models: [{name: stranger, description: '{{ doc(\"words\") }}'}]",
            },
        ),
        ({"models/orders.sql": "{{ config(alias='stranger') }}"}, {}),
        (
            EDIT,
            {
                "models/k.yml": "snapshots: [{name: k, relation: ref('orders')}]",
                STRANGER: "{{ ref('k') }}",
            },
        ),
        (
            EDIT,
            {
                "snapshots/k.sql": "{% snapshot s %}{{ ref(var('x')) }}{% endsnapshot %}",
                STRANGER: "{{ ref('s') }}",
            },
        ),
        (
            EDIT,
            {
                "macros/m.sql": "{% macro m() %}{{ ref('orders') }}{% endmacro %}",
                STRANGER: "{{ m() }}",
            },
        ),
    ],
)
def test_a_change_reaches_a_model_through_shared_text(tmp_path, change, both):
    bystander = {"models/bystander.sql": "select {{ var('other') }}"}
    files = head_slice(tmp_path, change, both | bystander)
    assert files[STRANGER].decode() == (PROJECT | both)[STRANGER]
    assert "models/bystander.sql" not in files


@pytest.mark.parametrize(
    ("change", "both"),
    [
        ({"macros/names.sql": "{% macro default__generate_alias_name() %}{% endmacro %}"}, None),
        ({"dbt_project.yml": "name: shop"}, None),
        ({"dbt_project.yml": SETTINGS + "data_tests: {+severity: warn}"}, None),
        ({".dbtignore": "models/stranger.sql"}, None),
        ({"models/schema.yml": "models: ["}, None),
        ({"models/schema.yml": "models: {name: orders}"}, None),
        (EDIT, {STRANGER: "{{ graph.nodes | length }}"}),
        (
            EDIT,
            {
                STRANGER: "{{ count() }}",
                "macros/count.sql": "{% macro count() %}{{ graph['nodes'] }}{% endmacro %}",
            },
        ),
    ],
)
def test_what_no_slice_can_prove(tmp_path, change, both):
    with pytest.raises(Unsliceable):
        head_slice(tmp_path, change, both)
