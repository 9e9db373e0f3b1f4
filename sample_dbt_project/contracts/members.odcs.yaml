apiVersion: v3.1.0
kind: DataContract
id: members
name: Members
version: 1.2.0
status: active
domain: membership
description:
  purpose: Everyone who is enrolled in a plan.
team:
  name: Membership
support:
  - channel: membership-data
    tool: email
    url: mailto:membership-data@example.com
schema:
  - name: dim_members
    description: One row for each enrolled member.
    properties:
      - name: member_id
        logicalType: string
        description: The number on the member's card.
        primaryKey: true
        classification: restricted
        tags: [pii]
      - name: email
        logicalType: string
        logicalTypeOptions:
          format: email
        description: Where statements go.
        unique: true
        classification: restricted
        tags: [pii]
      - name: birth_date
        logicalType: date
        logicalTypeOptions:
          minimum: "1900-01-01"
        description: The member's date of birth.
        required: true
        classification: restricted
        tags: [pii]
      - name: plan
        logicalType: string
        description: The metal tier.
        required: true
        quality:
          - metric: invalidValues
            arguments:
              validValues: [bronze, silver, gold]
            mustBe: 0
      - name: postal_code
        logicalType: string
        logicalTypeOptions:
          pattern: '^\d{5}$'
        description: The ZIP code of the member's home.
        classification: restricted
        tags: [pii]
      - name: enrolled_on
        logicalType: date
        description: The first day of cover.
        required: true
    quality:
      - metric: rowCount
        mustBeGreaterThan: 0
