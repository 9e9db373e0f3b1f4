# `dcg generate` keeps up what its `dcg` blocks list. Whatever you add stays yours.
version: 2

models:
  - name: orders
    description: One row for each order, in its current state.
    latest_version: 1
    config:
      contract:
        enforced: true
      access: public
      group: pharmacy
    versions:
      - v: 1
        defined_in: orders
        config:
          alias: orders
          meta:
            owner: Pharmacy
            data_contract:
              id: pharmacy-orders
              version: 1.0.0
              status: active
        data_tests:
          - dcg_expression:
              name: orders_v1_shipped_after_ordered
              arguments:
                expression: shipped_at >= ordered_at
          - dcg_sql:
              name: orders_v1_shipped_orders_have_a_time
              arguments:
                query: >-
                  select count(*) from __model__ where status = 'shipped' and shipped_at is null
                minimum: 0
                maximum: 0
        columns:
          - name: order_id
            data_type: varchar
            description: The id that the pharmacy's shop gave the order.
            constraints:
              - type: not_null
              - type: primary_key
            data_tests:
              - not_null:
                  name: orders_v1_order_id_not_null
              - unique:
                  name: orders_v1_order_id_unique
              - dcg_format:
                  name: orders_v1_order_id_format
                  arguments:
                    format: uuid
          - name: member_id
            data_type: varchar
            description: Who the order is for.
            config:
              meta:
                pii: true
                classification: restricted
            constraints:
              - type: not_null
            data_tests:
              - not_null:
                  name: orders_v1_member_id_not_null
              - relationships:
                  name: orders_v1_member_id_relationships
                  arguments:
                    to: ref('dim_members')
                    field: member_id
          - name: status
            data_type: varchar
            description: Where the order stands.
            constraints:
              - type: not_null
            data_tests:
              - not_null:
                  name: orders_v1_status_not_null
              - dcg_accepted_values:
                  name: orders_v1_status_accepted_values
                  arguments:
                    values: [placed, "awaiting doctor's approval", shipped]
          - name: days_supply
            data_type: integer
            description: How many days the medicine lasts.
            constraints:
              - type: check
                expression: days_supply >= 1 and days_supply <= 90
            data_tests:
              - dcg_range:
                  name: orders_v1_days_supply_range
                  arguments:
                    minimum: 1
                    maximum: 90
          - name: copay
            data_type: decimal(8,2)
            description: What the member paid, in US dollars.
            constraints:
              - type: check
                expression: copay >= 0
            data_tests:
              - dcg_range:
                  name: orders_v1_copay_range
                  arguments:
                    minimum: 0
          - name: ordered_at
            data_type: timestamptz
            description: When the member placed it.
            constraints:
              - type: not_null
            data_tests:
              - not_null:
                  name: orders_v1_ordered_at_not_null
          - name: shipped_at
            data_type: timestamptz
            description: When it left the pharmacy.
