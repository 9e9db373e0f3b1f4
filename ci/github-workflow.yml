# Copy to .github/workflows/contracts.yml.
name: Data contracts
on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: contracts-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install dbt-core dbt-duckdb && dbt deps # your release and your adapter
      - uses: your-org/dbt-contracts-gen@main # wherever you host this repository
