"""Everything outside the process: git, dbt, HTTP and file writes."""
