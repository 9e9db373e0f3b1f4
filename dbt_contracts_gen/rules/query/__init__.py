"""Rules on what an edit does to the SQL of a guarded model."""
