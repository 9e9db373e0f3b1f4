"""The catalog: a static site about the contracts."""
