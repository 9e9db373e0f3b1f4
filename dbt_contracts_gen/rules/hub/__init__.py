"""What `dcg hub pull` reports about the tables that a project subscribes to."""
