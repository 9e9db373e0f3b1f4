dataContractSpecification: 1.2.1
id: claims
info:
  title: Adjudicated claims
  version: 2.0.0
  status: active
  description: Every medical claim that has been decided, and what we paid on it.
  domain: claims
  owner: Claims Analytics
  contact:
    email: claims-analytics@example.com
terms:
  usage: Financial reporting and risk models.
  limitations: Holds health data. Not for marketing.
  noticePeriod: P3M
models:
  fct_claims:
    description: One row for each adjudicated claim.
    config:
      dbt:
        latest: true
        audit: true
    fields:
      claim_id:
        type: text
        description: The number that the provider's remittance shows.
        required: true
        primaryKey: true
        pattern: '^CLM-[0-9]{6}$'
      member_id:
        type: text
        description: Null only while a newborn's enrolment is pending.
        references: dim_members.member_id
        pii: true
        classification: restricted
        quality:
          - type: library
            metric: nullValues
            unit: percent
            mustBeLessThan: 0.1
      service_date:
        type: date
        description: The day of the treatment.
        required: true
      diagnosis_code:
        type: text
        description: The primary diagnosis, in ICD-10-CM.
        maxLength: 8
        classification: restricted
      status:
        type: text
        description: The decision.
        required: true
        enum: [paid, partially_paid, denied]
      paid_amount_cents:
        type: bigint
        description: What we paid, in US cents.
        required: true
        minimum: 0
        config:
          dbt:
            unit: cents
      adjudicated_at:
        type: timestamp
        description: When the claim was decided.
        required: true
      loaded_at:
        type: timestamp
        description: When the row reached the warehouse.
        required: true
    quality:
      - type: library
        name: daily_volume
        description: A day's load is neither half missing nor doubled.
        metric: rowCount
        arguments:
          window: 1d
          windowColumn: loaded_at
        mustBeBetween: [25, 75]
        severity: warn
servicelevels:
  availability:
    percentage: 99.5%
  freshness:
    threshold: 6h
    timestampField: fct_claims.loaded_at
