"""Reading and writing YAML, and editing it without losing a byte."""
