"""A contract does not follow the official JSON Schema of its standard.

Other tools may refuse the file, or read it in another way. `dcg schema` prints a schema that lets
your editor show these faults as you type.
"""

from dbt_contracts_gen.rules import AnyRule, Rule

SCHEMA_VIOLATION: AnyRule = Rule("schema-violation", doc=__doc__)
