"""Faults in a contract file, which `dcg lint` and `dcg generate` report."""
