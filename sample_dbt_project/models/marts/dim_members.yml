# `dcg generate` keeps up what its `dcg` blocks list. Whatever you add stays yours.
version: 2

models:
  - name: dim_members
    description: One row for each enrolled member.
    latest_version: 1
    config:
      contract:
        enforced: true
      access: public
      group: membership
    versions:
      - v: 1
        defined_in: dim_members
        config:
          alias: dim_members
          meta:
            owner: Membership
            data_contract:
              id: members
              version: 1.2.0
              status: active
        data_tests:
          - dcg_metric:
              name: dim_members_v1_row_count
              arguments:
                metric: row_count
                minimum: 0
                exclusive_minimum: true
        columns:
          - name: member_id
            data_type: varchar
            description: The number on the member's card.
            config:
              meta:
                pii: true
                classification: restricted
              tags: [pii]
            constraints:
              - type: not_null
              - type: primary_key
            data_tests:
              - not_null:
                  name: dim_members_v1_member_id_not_null
              - unique:
                  name: dim_members_v1_member_id_unique
          - name: email
            data_type: varchar
            description: Where statements go.
            config:
              meta:
                pii: true
                classification: restricted
              tags: [pii]
            constraints:
              - type: unique
            data_tests:
              - unique:
                  name: dim_members_v1_email_unique
              - dcg_format:
                  name: dim_members_v1_email_format
                  arguments:
                    format: email
          - name: birth_date
            data_type: date
            description: The member's date of birth.
            config:
              meta:
                pii: true
                classification: restricted
              tags: [pii]
            constraints:
              - type: not_null
            data_tests:
              - not_null:
                  name: dim_members_v1_birth_date_not_null
              - dcg_range:
                  name: dim_members_v1_birth_date_range
                  arguments:
                    minimum: "1900-01-01"
                    cast_to: date
          - name: plan
            data_type: varchar
            description: The metal tier.
            constraints:
              - type: not_null
            data_tests:
              - not_null:
                  name: dim_members_v1_plan_not_null
              - accepted_values:
                  name: dim_members_v1_plan_accepted_values
                  arguments:
                    values: [bronze, silver, gold]
          - name: postal_code
            data_type: varchar
            description: The ZIP code of the member's home.
            config:
              meta:
                pii: true
                classification: restricted
              tags: [pii]
            data_tests:
              - dcg_pattern:
                  name: dim_members_v1_postal_code_pattern
                  arguments:
                    pattern: ^\d{5}$
          - name: enrolled_on
            data_type: date
            description: The first day of cover.
            constraints:
              - type: not_null
            data_tests:
              - not_null:
                  name: dim_members_v1_enrolled_on_not_null
