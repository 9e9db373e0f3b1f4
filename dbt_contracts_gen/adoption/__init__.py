"""Taking over a project's models, keeping up with them, and leaving again."""
