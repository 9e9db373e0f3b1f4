"""One module a warehouse, each with its `ADAPTERS`."""
