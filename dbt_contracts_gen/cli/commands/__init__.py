"""One module a command, found by name. Each imports its workflow only when it runs."""
