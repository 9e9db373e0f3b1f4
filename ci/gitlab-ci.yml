# Copy into .gitlab-ci.yml. DCG_SOURCE is this repository's git URL, or a wheel.
data-contracts:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  before_script:
    - pip install dbt-core dbt-duckdb "$DCG_SOURCE" # your release and your adapter
    - dbt deps
  script:
    - dcg check --output gitlab code-quality.json --output junit contracts.xml
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
      junit: contracts.xml
