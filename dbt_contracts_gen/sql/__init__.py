"""Everything that reads SQL or the Jinja around it. No I/O."""
