"""The part of a dbt project that a change can affect, as a smaller project that parses alike.

dbt parses each model from its own file, its own YAML entry, the project's config and the macros.
Other models count only through `ref()`, which needs their name, versions and access. So a slice
keeps the changed models and their direct readers whole. Reading their SQL takes the columns of
what they ref, so those models keep their code and lose their tests. Beyond them are stand-ins.

Macros, snapshots, seeds and packages are in every slice.
"""
