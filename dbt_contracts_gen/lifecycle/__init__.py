"""A model's life under contract, from import to retirement. Plans only; nothing is written."""
