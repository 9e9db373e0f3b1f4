"""Small edits to the text of a model's SQL or Python."""

import re
from collections.abc import Iterator, Mapping, Sequence

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.sql.calls import calls_in_file
from dbt_contracts_gen.sql.words import names_any

_INCREMENTAL_PART = re.compile(r"is_incremental\s*\(.*?\{%-?\s*endif", re.DOTALL)
POST_HOOK_KEYS = ("post_hook", "post-hook")
_BLOCK_TAG = re.compile(r"\{%[-+]?\s*(end)?(?:if|for)\b")
_VOLATILE = re.compile(
    r"\b(?:current_(?:timestamp|time)|localtimestamp|sysdate|(?:now|getdate|rand|random|\w*uuid\w*)\s*\()"
    r"[^\n]*?\bas\s+\W?(\w+)\W?\s*,?\s*$",
    re.IGNORECASE | re.MULTILINE,
)


def split_config(path: str, code: str) -> tuple[str, str]:
    """The `config()` with the Jinja that leads up to it, and the query."""
    calls = [c for c in calls_in_file(path, code, "config") if not _is_in_a_block(code, c.start)]
    tags = [(code.rfind("{", 0, call.start) - 1, code.index("}", call.end) + 2) for call in calls]
    if not tags:
        return "", code.lstrip("\ufeff")
    start, end = tags[0][0], tags[-1][1]
    if _is_only_jinja(code[:start]) and "{% if" not in code[:start]:
        return code[:end].rstrip() + "\n\n", code[end:].lstrip("\r\n")
    return "".join(f"{code[start:end]}\n\n" for start, end in tags), code


def has_conditional_config(path: str, code: str) -> bool:
    return any(_is_in_a_block(code, call.start) for call in calls_in_file(path, code, "config"))


def _is_in_a_block(code: str, position: int) -> bool:
    tags = _BLOCK_TAG.findall(code, 0, position)
    return tags.count("") > tags.count("end")


def post_hooks_in(path: str, code: str) -> Iterator[str]:
    """One that is not a plain string is given as its Jinja."""
    for call in calls_in_file(path, code, "config"):
        for hook in (a for a in call.arguments if a.name in POST_HOOK_KEYS):
            yield hook.literal or f"{{{{ {hook.code} }}}}"


def _is_only_jinja(text: str) -> bool:
    rest = re.sub(r"\{#.*?#\}|\{%.*?%\}|\{\{.*?\}\}|/\*.*?\*/|--[^\n]*", "", text, flags=re.DOTALL)
    return not rest.strip("\ufeff \t\r\n")


def without_alias(path: str, code: str) -> str:
    """A copy of a model must not build the same table."""
    for call in reversed(calls_in_file(path, code, "config")):
        if not (alias := call.named("alias")):
            continue
        if len(call.arguments) == 1:  # dbt refuses an empty `config()`
            code = f"{code[: code.index('(', call.start)]}(tags=[]){code[call.end :]}"
        elif comma := re.compile(r"\s*,\s*").match(code, alias.end):
            code = code[: alias.start] + code[comma.end() :]
        else:
            code = code[: alias.start].rstrip().removesuffix(",") + code[alias.end :]
    return code


def selecting_from(
    path: str, code: str, items: Sequence[str], renames: Mapping[str, str], gone: Sequence[str]
) -> str:
    """The same query, with another select list around it."""
    by_hand = "edit its code and its contract yourself, then run a plain `dcg migrate`"
    if path.endswith(".py"):
        raise DcgError("dcg cannot reshape a Python model", by_hand, Location(path))
    for part in _INCREMENTAL_PART.findall(code):
        if names_any(part, [*renames, *gone]):
            cause = "the incremental filter names a column that changes"
            raise DcgError(cause, by_hand, Location(path))
    head, query = split_config(path, code)
    for old, new in renames.items():  # in `unique_key`, `partition_by` and their like
        head = re.sub(rf"""(?<=["']){re.escape(old)}(?=["'])""", new.replace("\\", ""), head)
    columns = ",\n".join(f"    {item}" for item in items)
    body = query.strip().removesuffix(";")
    text = f"{head}with previous as (\n\n{body}\n\n)\n\nselect\n{columns}\nfrom previous\n"
    return with_line_ends_of(code, text)


def with_line_ends_of(model: str, text: str) -> str:
    text = text.replace("\r\n", "\n")
    return text.replace("\n", "\r\n") if "\r\n" in model else text


def volatile_columns(code: str) -> set[str]:
    """Those that a query fills from the clock or by chance, so that no two builds agree."""
    return {name.lower() for name in _VOLATILE.findall(code)}
