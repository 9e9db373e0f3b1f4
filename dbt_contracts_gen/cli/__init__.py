"""Options in, one workflow call, print."""
