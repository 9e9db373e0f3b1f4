"""Turn data contracts into enforced dbt models, and block breaking changes."""
