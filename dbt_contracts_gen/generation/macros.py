"""The text of the macro files that go into the user's project."""

import json
import re

from dbt_contracts_gen.adapters import STANDARD_SQL, all_adapters
from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.generation.lower.patterns import FORMATS
from dbt_contracts_gen.generation.lowered import Lowered
from dbt_contracts_gen.generation.merge.own_files import LEFT_OUT, defined_in, with_tests
from dbt_contracts_gen.system.templates import Templates

_OURS = re.compile(r"dcg_\w+")
# Each is a field of an adapter's `Sql`, and becomes a dispatched macro with these parameters.
_EXPRESSIONS = {
    "matches": "value, pattern",
    "length": "value",
    "remainder": "value, divisor",
    "ago": "seconds",
    "wall_clock": "instant, zone",
}


def macro_files(lowered: Lowered, templates: Templates, code: str) -> dict[str, str]:
    """By file name, those that the project's `code` leads to, with only the tests that it uses."""
    used, files = set(_OURS.findall(code)), {}
    if any(model.audits for model in lowered.models):
        files["audit.sql"] = templates.text("macros/audit.sql") + _audits(lowered)
        used.update(f"dcg_{kind}" for kind in re.findall(r'"kind": "(\w+)"', files["audit.sql"]))
        used.update(_OURS.findall(files["audit.sql"]))
    # Each file calls only those after it.
    for name in ("measure.sql", "tests.sql", "conditions.sql", "dialects.sql") if used else ():
        text = templates.text(f"macros/{name}") + (_dialects() if name == "dialects.sql" else "")
        if not used.isdisjoint(defined_in(text)):
            files[name] = with_tests(text, used)
            used.update(_OURS.findall(LEFT_OUT.sub("", files[name])))
    return files


def _audits(lowered: Lowered) -> str:
    # dbt prefers an adapter's own materialization to the project's default one, so name each.
    wrappers = "".join(
        f"{{% materialization {kind}, adapter='{name}', supported_languages=['sql', 'python'] %}}"
        f"{{{{ return(dcg_materialize('{kind}')) }}}}{{% endmaterialization %}}\n"
        for name in (adapter.name for adapter in all_adapters() if adapter.can_audit)
        for kind in ("table", "incremental")
    )
    plans = (audit.macro for model in lowered.models for audit in model.audits)
    return "".join(f"\n\n{block}" for block in (wrappers, *plans))


def _dialects() -> str:
    """Every adapter's spellings, since one project may have targets on several."""
    formats = ",\n".join(f"    {json.dumps(k)}: {json.dumps(v)}" for k, v in FORMATS.items())
    blocks = [_macro("dcg_formats", "", f"{{{{ return({{\n{formats}\n}}) }}}}")]
    adapters = all_adapters()
    heirs = {adapter.name for adapter in adapters if adapter.inherits_macros}
    spellings = {adapter.name: _spellings(adapter) for adapter in adapters}
    spellings = {"default": spellings[STANDARD_SQL]} | spellings
    for name, parameters in (_EXPRESSIONS | {"literal": "text", "boolean": "truth"}).items():
        call = f"{{{{ return(adapter.dispatch('dcg_sql_{name}')({parameters})) }}}}"
        macros = [_macro(f"dcg_sql_{name}", parameters, call)]
        default = spellings["default"][name]
        for adapter_name, own in spellings.items():
            if adapter_name == "default" or adapter_name in heirs or own[name] != default:
                macros.append(_macro(f"{adapter_name}__dcg_sql_{name}", parameters, own[name]))
        blocks.append("".join(macros))
    return "".join(f"\n{block}" for block in blocks)


def _spellings(adapter: Adapter) -> dict[str, str]:
    sql = adapter.sql
    refusal = "{{ exceptions.raise_compiler_error('This warehouse has no regular expressions.') }}"
    spellings = {
        name: re.sub(r"\{(\w+)\}", r"{{ \1 }}", text) if (text := getattr(sql, name)) else refusal
        for name in _EXPRESSIONS
    }
    backslashes = r"""replace('\\', '\\\\') | replace("'", "\\'") | replace('\n', '\\n')"""
    escape = backslashes if sql.backslash_escapes else """replace("'", "''")"""
    spellings["literal"] = f"{sql.literal_prefix}'{{{{ text | {escape} }}}}'"
    spellings["boolean"] = f"{{{{ '{sql.booleans[0]}' if truth else '{sql.booleans[1]}' }}}}"
    return spellings


def _macro(name: str, parameters: str, body: str) -> str:
    return f"{{% macro {name}({parameters}) -%}} {body} {{%- endmacro %}}\n"
