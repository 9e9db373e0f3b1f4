"""Reading, writing and editing contract files."""
