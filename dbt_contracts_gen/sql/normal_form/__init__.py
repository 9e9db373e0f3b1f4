"""A query as one term for its rows and one for each column.

Two queries with equal terms give equal results, so every step here must keep a query's meaning.
What is not understood stays in the terms as it was written, where it can only tell two queries
apart. docs/architecture.md explains the terms.
"""
