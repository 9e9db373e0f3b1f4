"""Change the data in a YAML file while every other byte of it stays."""
