"""Severity, waivers and version arithmetic: findings to a verdict. No I/O."""
