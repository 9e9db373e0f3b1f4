name: << name >>
version: "1.0.0"
profile: << name >>

models:
  << name >>:
    +materialized: table

# Logs each contracted table's size and columns, which `dcg health` compares between runs.
on-run-end: "{{ dcg_measure_tables(results) }}"
