"""Jinja set up as dbt sets it up, which also notices unknown values and the branches it enters."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache, partial, wraps
from typing import Any, NamedTuple

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.visitor import NodeTransformer

from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.jinja.unknowns import (
    DECISIONS,
    Unknown,
    applied,
    contains,
    digest,
    equal,
    holds_unknown,
    result_of,
)
from dbt_contracts_gen.sql.words import tokens

MACRO = "dcg_macro"  # Jinja would hide a macro whose own name starts with `_`
MOST_STEPS = 200_000
_SNAPSHOT_TAG = re.compile(r"\{%[-+]?\s*(?:end)?snapshot\b.*?%\}", re.DOTALL)
_BY_ADAPTER = repr(nodes.Getattr(nodes.Name("target", "load"), "type", "load"))
_KEEP_VALUES = ("trim", "indent", "string", "safe", "strip", "lstrip", "rstrip", "format")
_COMPARISONS: Mapping[str, Callable[[Any, Any], Any]] = {
    "eq": equal,
    "ne": lambda left, right: not equal(left, right),
    "in": lambda left, right: contains(right, left),
    "notin": lambda left, right: not contains(right, left),
    "lt": operator.lt,
    "lteq": operator.le,
    "gt": operator.gt,
    "gteq": operator.ge,
}


class _Sandbox(SandboxedEnvironment):
    def getitem(self, obj: Any, argument: Any) -> Any:
        return super().getitem(obj, _key_for(obj, argument))

    def call(self, context: Context, function: Any, /, *arguments: Any, **settings: Any) -> Any:
        owner = getattr(function, "__self__", None)
        if isinstance(owner, dict) and function.__name__ == "get" and arguments:
            arguments = _key_for(owner, arguments[0]), *arguments[1:]
        if isinstance(owner, str) and function.__name__ == "join":
            return owner.join(str(item) for item in arguments[0])
        run = partial(super().call, context, function, *arguments, **settings)
        if isinstance(owner, str) and function.__name__ not in _KEEP_VALUES:
            return applied(function.__name__, run, (owner, *arguments), settings)
        return run()


def _key_for(mapping: Any, key: Any) -> Any:
    if isinstance(mapping, dict) and holds_unknown(key) and key not in mapping:
        return next((known for known in mapping if equal(key, known)), key)
    return key


def _filter(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    skipped = int(hasattr(function, "jinja_pass_arg"))

    @wraps(function)
    def run(*arguments: Any, **settings: Any) -> Any:
        if name in _KEEP_VALUES:
            return function(*arguments, **settings)
        if name in ("default", "d") and not isinstance(arguments[0], Unknown):
            return function(*arguments, **settings)
        plain = partial(function, *arguments, **settings)
        return applied(name, plain, arguments[skipped:], settings)

    return run


def _test(name: str, function: Any) -> Callable[..., Any]:
    @wraps(function)
    def run(*arguments: Any) -> Any:
        if isinstance(arguments[0], Unknown) and name not in ("defined", "undefined"):
            return bool(result_of(f"is_{name}", arguments, {}))
        return function(*arguments)

    return run


@jinja2.pass_context
def _compare(_context: Context, left: Any, sign: str, right: Any) -> Any:
    return _COMPARISONS[sign](left, right)


@jinja2.pass_context
def _enter(_context: Context, value: Any, source: str, branch: int) -> Any:
    decisions = DECISIONS.get()
    decisions.entered.setdefault(source, set()).add(branch)
    decisions.steps += 1
    if decisions.steps > MOST_STEPS:
        raise Unresolved(f"its Jinja takes over {MOST_STEPS:,} steps")
    return value


@cache
def _environment() -> _Sandbox:
    sandbox = _Sandbox(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], optimized=False)
    sandbox.filters = {name: _filter(name, one) for name, one in sandbox.filters.items()}
    sandbox.tests = {name: _test(name, one) for name, one in sandbox.tests.items()}
    for name in ("as_text", "as_bool", "as_native", "as_number"):
        sandbox.filters[name] = lambda value: value
    sandbox.filters["is_list"] = lambda value: isinstance(value, list)
    sandbox.filters |= {"dcg_compare": _compare, "dcg_enter": _enter}
    return sandbox


def jinja_globals() -> Mapping[str, Any]:
    return _environment().globals


def _parsed(source: str) -> nodes.Template:
    return _environment().parse(_SNAPSHOT_TAG.sub("", source))


def _branches(tree: nodes.Node) -> Iterator[tuple[Any, str]]:
    """Each part that a run may skip, as a node and the field that holds it."""
    for node in tree.find_all((nodes.If, nodes.For, nodes.CondExpr)):
        fields = ("expr1", "expr2") if isinstance(node, nodes.CondExpr) else ("body", "else_")
        yield from ((node, field) for field in fields if field == "body" or getattr(node, field))


def _call(name: str, value: nodes.Expr, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, name, list(arguments), [], None, None, lineno=1)


class _Comparisons(NodeTransformer):
    def visit_Compare(self, node: nodes.Compare) -> nodes.Expr:
        self.generic_visit(node)
        if len(node.ops) > 1:
            return node
        return _call("dcg_compare", node.expr, nodes.Const(node.ops[0].op), node.ops[0].expr)


@lru_cache(maxsize=8192)
def template(source: str, *, is_macro: bool = False) -> jinja2.Template:
    tree = _parsed(source)
    for number, (node, field) in enumerate(list(_branches(tree))):
        part, mark = getattr(node, field), (nodes.Const(key_of(source)), nodes.Const(number))
        if isinstance(part, list):
            part.insert(0, nodes.ExprStmt(_call("dcg_enter", nodes.Const(0), *mark), lineno=1))
        else:
            setattr(node, field, _call("dcg_enter", part, *mark))
    if is_macro and (macro := tree.find(nodes.Macro)):
        macro.name = MACRO
    tree = _Comparisons().visit(tree).set_environment(_environment())
    return _environment().from_string(tree)


def key_of(source: str) -> str:
    return str(hash(source))


class Skipped(NamedTuple):
    """A branch that no run entered."""

    words: tuple[str, ...]  # with its condition, and each `set` that it may use
    names: tuple[str, ...]  # those in its tags, which may be macros or variables


@lru_cache(maxsize=8192)
def skipped_branches(source: str, entered: frozenset[int]) -> list[Skipped]:
    """Those for other adapters can never be entered, and are left out."""
    tree = _parsed(source)
    by_adapter = {
        id(inner)
        for node in tree.find_all(nodes.If)
        if _BY_ADAPTER in repr(node.test)
        for inner in (node, *node.elif_)
    }
    skipped = []
    for number, (node, field) in enumerate(_branches(tree)):
        part = getattr(node, field)
        if number not in entered:
            parts = part if isinstance(part, list) else [part]
            if id(node) in by_adapter:
                by_adapter |= {id(inner) for one in parts for inner, _ in _branches_in(one)}
            else:
                condition = node.iter if isinstance(node, nodes.For) else node.test
                used = _with_settings([condition, *parts], tree)
                skipped.append(Skipped(tuple(tokens(_text(used))), tuple(_names_in(used))))
    return sorted(skipped)


def _with_settings(parts: list[nodes.Node], tree: nodes.Template) -> list[nodes.Node]:
    waiting: list[Any] = list(tree.find_all((nodes.Assign, nodes.AssignBlock)))
    found = list(parts)
    while True:
        names = set(_names_in(found))
        used = [one for one in waiting if names.intersection(_names_in([one.target]))]
        if not used:
            return found
        waiting = [one for one in waiting if all(one is not other for other in used)]
        found += used


def _names_in(parts: list[nodes.Node]) -> Iterator[str]:
    for node in nodes.Template(parts).find_all((nodes.Name, nodes.Getattr, nodes.Const)):
        yield from (v for _, v in node.iter_fields(exclude=("ctx",)) if isinstance(v, str))


def _branches_in(node: nodes.Node) -> Iterator[tuple[Any, str]]:
    return _branches(nodes.Template([node]))


@lru_cache(maxsize=1024)
def jinja_words(source: str) -> list[str]:
    """All that a template says, without its layout and comments."""
    return tokens(_text(_parsed(source)))


def _text(value: Any) -> str:
    """Its SQL as it is, with a word for each part of a tag, since a tag may stand inside quotes."""
    if isinstance(value, nodes.TemplateData):
        return value.data
    if isinstance(value, list):
        return "".join(map(_text, value))
    if isinstance(value, nodes.Output):
        return _text(value.nodes)
    if isinstance(value, nodes.Stmt | nodes.Template):
        return f" {type(value).__name__} {' '.join(_text(v) for _, v in value.iter_fields())} end "
    return f" {digest(repr(value))} "
