dataContractSpecification: 1.1.0
id: pharmacy-orders
info:
  title: Mail-order pharmacy orders
  version: 1.0.0
  status: active
  description: Prescriptions that members ordered for home delivery.
  domain: pharmacy
  owner: Pharmacy
  contact:
    email: pharmacy-data@example.com
models:
  orders:
    description: One row for each order, in its current state.
    config:
      dbt:
        rules:
          - name: shipped_after_ordered
            expression: shipped_at >= ordered_at
    fields:
      order_id:
        $ref: '#/definitions/order_id'
        primaryKey: true
      member_id:
        type: text
        description: Who the order is for.
        required: true
        references: dim_members.member_id
        pii: true
        classification: restricted
      status:
        type: text
        description: Where the order stands.
        required: true
        enum: [placed, awaiting doctor's approval, shipped]
      days_supply:
        type: integer
        description: How many days the medicine lasts.
        minimum: 1
        maximum: 90
      copay:
        type: decimal
        description: What the member paid, in US dollars.
        precision: 8
        scale: 2
        minimum: 0
      ordered_at:
        type: timestamp
        description: When the member placed it.
        required: true
      shipped_at:
        type: timestamp
        description: When it left the pharmacy.
    quality:
      - type: sql
        name: shipped_orders_have_a_time
        query: select count(*) from {model} where status = 'shipped' and shipped_at is null
        mustBe: 0
definitions:
  order_id:
    type: text
    format: uuid
    description: The id that the pharmacy's shop gave the order.
