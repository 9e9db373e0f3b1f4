"""Rules about the schemas of topics."""
