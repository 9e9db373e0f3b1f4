name: health_insurer
version: "1.0.0"
profile: health_insurer

# Records row counts and null rates, for `dcg health`.
on-run-end: "{{ dcg_measure_tables(results) }}"

models:
  health_insurer:
    +materialized: table

seeds:
  health_insurer:
    +schema: raw
    raw_claims:
      +column_types:
        billed_amount: decimal(12,2)
        paid_amount: decimal(12,2)
        adjudicated_at: timestamptz
    raw_members:
      +column_types:
        postal_code: varchar
    raw_orders:
      +column_types:
        copay: decimal(8,2)
        ordered_at: timestamptz
        shipped_at: timestamptz
