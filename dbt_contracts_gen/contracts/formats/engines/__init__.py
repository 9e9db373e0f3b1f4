"""Checks in Soda's and dbt's languages, restated as promises of our own."""
