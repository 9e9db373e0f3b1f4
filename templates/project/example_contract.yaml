apiVersion: v3.1.0
kind: DataContract
id: orders
name: Orders
version: 1.0.0
status: draft
description:
  purpose: An example to change or delete.
team:
  name: Analytics
schema:
  - name: orders
    description: One row for each order.
    properties:
      - name: order_id
        logicalType: integer
        physicalType: bigint
        description: The order's number.
        required: true
        primaryKey: true
      - name: total_cents
        logicalType: integer
        physicalType: bigint
        description: What the customer paid, in cents.
        required: true
        logicalTypeOptions:
          minimum: 0
