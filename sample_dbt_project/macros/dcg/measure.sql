{# Written by `dcg generate`, which replaces any edit. Checksum: d800fd57 -#}
{# Written by dbt-contracts-gen, which replaces this file. To change it, copy it to .dcg/templates/macros/. #}

{#
    Counts the rows and nulls of each contracted table that the run built, in one scan a table, and
    leaves the counts in run_results.json for `dcg health`. Turn it on in dbt_project.yml:

        on-run-end: "{{ dcg_measure_tables(results) }}"

    Counting a view runs its query, so views are measured only with `views=true`.
#}
{% macro dcg_measure_tables(results, views=false) %}
    {%- for result in (results if execute and flags.WHICH in ('build', 'run', 'retry') else []) -%}
        {%- set node = result.node -%}
        {%- if node.resource_type == 'model' and result.status == 'success' and node.relation_name
            and node.config.meta.get('data_contract') and (views or node.config.materialized != 'view') -%}
            {%- do result.adapter_response.update({'dcg_measured': dcg_count_rows_and_nulls(node)}) -%}
        {%- endif -%}
    {%- endfor -%}
{% endmacro %}


{% macro dcg_count_rows_and_nulls(node) %}
    {#- Without an enforced contract a documented column may not exist, and must not fail the run. -#}
    {%- set columns = [] -%}
    {%- for column in node.columns.values() if node.contract.enforced and '.' not in column.name -%}
        {%- if 'not_null' not in column.constraints | map(attribute='type') | map(attribute='value') | list -%}
            {%- do columns.append(column) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- set query -%}
        select count(*) as n_rows
        {%- for column in columns %},
            count(case when {{ adapter.quote(column.name) if column.quote else column.name }} is null then 1 end) as n_{{ loop.index }}
        {%- endfor %}
        from {{ node.relation_name }}
    {%- endset -%}
    {%- set counts = run_query(query).rows[0] -%}
    {%- set nulls = {} -%}
    {%- for column in columns %}{% do nulls.update({column.name: counts[loop.index] | int}) %}{% endfor -%}
    {{ return({'format': 1, 'rows': counts[0] | int, 'nulls': nulls}) }}
{% endmacro %}
