"""Contracts to dbt entries, and those entries into the user's files."""
