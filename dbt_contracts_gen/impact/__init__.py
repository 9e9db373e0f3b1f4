"""Who reads a model or a column, and what a change does to them."""
