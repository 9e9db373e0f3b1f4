"""The steps from a contract to dbt entries. `generate.lowering` puts them together."""
