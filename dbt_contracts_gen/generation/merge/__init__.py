"""Fit lowered entries into the project's own properties files."""
