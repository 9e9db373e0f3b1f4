dataContractSpecification: 1.2.1
id: urn:shop:parcels
info:
  title: Parcels
  version: 2.1.0
  owner: Logistics
  slack: "#parcels"
  contact: {name: Dispatch desk, email: dispatch@example.com}
servers:
  stream: {type: kafka, host: kafka.example.com, topic: parcels.v2}
  frames: {type: dataframe}
terms:
  noticePeriod: P3M
  policies: [{name: privacy, url: https://example.com/privacy}]
definitions:
  code: {type: text, title: Depot code, pattern: '^[A-Z]{3}$', examples: [AMS]}
models:
  parcels:
    description: "It's \"quoted\" */ -- {{ raw }}\n\\ on two lines\t"
    primaryKey: [day, id]
    config:
      dbt:
        deprecation_date: 2031-01-01
        rules: [{expression: weight < 1000 or state = 'no'}]
    fields:
      id: {type: bigint, minimum: 1}
      day: {type: date}
      depot: {$ref: '#/definitions/code', required: true, references: depots.code}
      state: {type: text, enum: ["no", "1e3", "it's", "2030-01-01"]}
      weight: {type: decimal, precision: 8, scale: 3, exclusiveMinimum: 0.10}
      Select Me: {type: float, description: "The carrier's score"}
      label:
        type: text
        unique: true
        maxLength: 20
        pii: true
        config: {snowflakeType: VARCHAR(20), dbt: {name: label_text, severity: {length: warn}}}
      scanned_at: {type: timestamp_ntz}
      payload: {type: json}
      photo: {type: bytes, maxLength: 1000}
      stops:
        type: array
        items:
          type: object
          fields:
            city: {type: text, required: true}
            codes: {type: array, items: {type: array, items: {type: integer}}}
    quality:
      - {type: sql, query: "select count(*) from {model}", dialect: duckdb, mustBeGreaterThan: 0}
      - {type: library, metric: rowCount, mustBeBetween: [1, 100], dimension: completeness}
      - {type: custom, engine: soda, implementation: "row_count > 0"}
  depots:
    fields:
      code: {type: text, primaryKey: true}
servicelevels:
  freshness: {threshold: 25h, timestampField: parcels.scanned_at}
  backup: {interval: weekly, cron: 0 0 * * 0}
