"""What dbt knows: a project's layout, its profile, its manifest and its results."""
