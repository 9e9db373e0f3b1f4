"""The project that a command works on: in a folder, in a commit, or with edits pending."""
