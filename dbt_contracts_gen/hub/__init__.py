"""The hub: a git repository through which projects share contracts and say what they read."""
