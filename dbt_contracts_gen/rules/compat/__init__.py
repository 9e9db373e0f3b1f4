"""Rules about what a change does to the readers of a table."""
