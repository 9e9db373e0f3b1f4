"""dbt's Jinja, rendered with no warehouse."""
