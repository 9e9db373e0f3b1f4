"""`dcg hub`, and what other commands do in the hub."""
