"""Render a model's Jinja with no warehouse, in a sandbox.

Where a condition depends on the run, such as `is_incremental()`, each outcome is rendered.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from itertools import count
from typing import Any, NoReturn

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.model.graph import Graph, Macros, Node, NodeKind
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.trace import UNMENTIONED

PARENT_SCHEMA = "dcg_parent_"  # followed by the parent's position
MOST_VARIANTS = 16
_ASKS_THE_WAREHOUSE = ("run_query", "statement", "load_result", "load_relation")
_SNAPSHOT_TAG = re.compile(r"\{%-?\s*(?:end)?snapshot\b.*?%\}", re.DOTALL)
_BRANCH = re.compile(r"\{%[-+]?\s*(?:if|elif|else|for)\b.*?%\}", re.DOTALL)
_WORDS = ("name", "string", "integer", "float", "operator")
_NO_DEFAULT = object()


class _Returned(Exception):
    """dbt's `return()` leaves a macro by raising."""


class _Relation:
    def __init__(self, schema: str, name: str, quote: Callable[[str], str]) -> None:
        self.database, self.schema, self._quote = "", schema, quote
        self.identifier = self.name = self.table = re.sub(r"\W", "_", name)

    def __str__(self) -> str:
        return f"{self.schema}.{self._quote(self.name)}"

    def include(self, **_parts: bool) -> "_Relation":
        return self

    def render(self) -> str:
        return str(self)


class _Unknown:
    """A value that only the run knows. It may steer a branch, or stand as a word in the SQL."""

    def __init__(self, run: "_Run", name: str) -> None:
        self._run, self._name = run, name

    def __bool__(self) -> bool:
        return self._run.decide(self._name)

    def __eq__(self, other: object) -> bool:
        return self._run.decide(f"{self._name} == {other}")

    def __hash__(self) -> int:
        return hash(self._name)

    def __str__(self) -> str:
        return "dcg_unknown"

    def strftime(self, _format: str) -> "_Unknown":
        return self


class _Names:
    """An object whose attributes are looked up when they are used."""

    def __init__(self, find: Callable[[str], Any]) -> None:
        self._find = find

    def __getitem__(self, name: str) -> Any:
        return self._find(name)


class _Config:
    def __call__(self, *_arguments: Any, **_settings: Any) -> str:
        return ""


class Renderer:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        adapter = find_adapter(graph.adapter or "")
        self.dialect = adapter.dialect if adapter else None
        self._environment = SandboxedEnvironment(
            undefined=jinja2.StrictUndefined,
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        )
        for name in ("as_text", "as_bool", "as_native", "as_number"):
            self._environment.filters[name] = lambda value: value
        self._templates: dict[str, jinja2.Template] = {}

    @cached_property
    def macros(self) -> Macros:
        return self.graph.load_macros()

    def variants(self, node: Node) -> list[str]:
        """Each SQL text that the model may compile to."""
        texts: list[str] = []
        plans: list[dict[str, bool]] = [{}]
        for _ in range(MOST_VARIANTS):
            run = _Run(self, node, plans.pop())
            texts.append(run.render())
            plans += run.alternatives
            if not plans:
                return list(dict.fromkeys(texts))
        raise Unresolved("its Jinja has too many branches")

    def jinja_of(self, node: Node) -> list[str]:
        """The words inside the Jinja tags of a model that renders."""
        tokens = self._environment.lex(node.code)
        return [text.strip("'\"") for _, kind, text in tokens if kind in _WORDS]

    def renders_every_branch(self, node: Node) -> bool:
        """A variable or a filter can steer the run into a branch that no variant holds."""
        numbers = count()
        marked = _BRANCH.sub(lambda tag: f"{tag[0]}\0{next(numbers)}\0", node.code)
        shown = "".join(self.variants(replace(node, code=marked)))
        return all(f"\0{number}\0" in shown for number in range(next(numbers)))

    def template(self, source: str) -> jinja2.Template:
        if source not in self._templates:
            self._templates[source] = self._environment.from_string(source)
        return self._templates[source]


class _Run:
    """One rendering, with one outcome for each condition that we cannot know."""

    def __init__(self, renderer: Renderer, node: Node, decisions: dict[str, bool]) -> None:
        self._renderer, self._node, self._decisions = renderer, node, decisions
        self._graph = renderer.graph
        self.alternatives: list[dict[str, bool]] = []
        self._builtins: dict[str, Any] = {
            "ref": self._ref,
            "source": lambda source, table: self._parent(f"{source}.{table}", None, None),
            "config": _Config(),
            "var": self._var,
            "env_var": lambda name, default=None: default or _Unknown(self, f"env {name}"),
            "this": _Relation("dcg_this", node.address[2], self._quote),
            "execute": True,
            "is_incremental": lambda: _Unknown(self, "incremental"),
            "target": _Names(self._target),
            "adapter": _Names(self._adapter),
            "api": {"Column": {"translate_type": str.lower}},
            "return": _return,
            "log": lambda *_arguments, **_settings: "",
            "run_started_at": _Unknown(self, "time"),
            "invocation_id": _Unknown(self, "invocation"),
            **{name: partial(_ask_the_warehouse, name) for name in _ASKS_THE_WAREHOUSE},
        }

    def render(self) -> str:
        try:
            source = _SNAPSHOT_TAG.sub("", self._node.code)
            return self._renderer.template(source).render(self._context(source, self._node.package))
        except Unresolved:
            raise
        except Exception as error:  # a template can raise anything
            detail = f" ({error})" if isinstance(error, jinja2.UndefinedError) else ""
            raise Unresolved(f"its Jinja cannot be rendered without dbt{detail}") from error

    def decide(self, question: str) -> bool:
        if question not in self._decisions:
            self.alternatives.append(self._decisions | {question: False})
            self._decisions[question] = True
        return self._decisions[question]

    def _context(self, source: str, package: str) -> dict[str, Any]:
        context: dict[str, Any] = {}
        for name in set(re.findall(r"[A-Za-z_]\w*(?=\s*[(.])", source)):
            if name in self._renderer.macros or name in ("dbt", "dbt_utils"):
                context[name] = _Names(partial(self._in_package, name))
            elif macro := self._macro(name, (self._graph.project, package, *self._dbt_packages)):
                context[name] = macro
        return context | self._builtins

    @property
    def _dbt_packages(self) -> tuple[str, ...]:
        return f"dbt_{self._graph.adapter}", "dbt"

    def _in_package(self, package: str, name: str) -> Any:
        if package == "dbt_utils" and name in _SHORTCUTS:
            return _SHORTCUTS[name]
        macro = self._macro(name, self._dbt_packages if package == "dbt" else (package,))
        if macro is None:
            raise Unresolved(f"the macro {package}.{name} is not in the manifest")
        return macro

    def _macro(self, name: str, packages: tuple[str, ...]) -> Callable[..., Any] | None:
        package = next((p for p in packages if name in self._renderer.macros.get(p, ())), None)
        if package is None:
            return None

        def call(*arguments: Any, **settings: Any) -> Any:
            source = self._renderer.macros[package][name]
            module = self._renderer.template(source).make_module(self._context(source, package))
            try:
                return getattr(module, name)(*arguments, **settings)
            except _Returned as returned:
                return returned.args[0]

        return call

    def _dispatch(self, macro_name: str, macro_namespace: str | None = None) -> Any:
        packages = (self._graph.project, macro_namespace or self._node.package, *self._dbt_packages)
        names = (f"{prefix}__{macro_name}" for prefix in (self._graph.adapter, "default"))
        if macro := next(filter(None, (self._macro(name, packages) for name in names)), None):
            return macro
        raise Unresolved(f"the macro {macro_name} is not in the manifest")

    def _quote(self, name: str) -> str:
        adapter = find_adapter(self._graph.adapter or "")
        return adapter.quote(name) if adapter else f'"{name}"'

    def _adapter(self, name: str) -> Any:
        offline = {
            "dispatch": self._dispatch,
            "quote": self._quote,
            "type": lambda: self._graph.adapter,
        }
        return offline.get(name) or _ask_the_warehouse(f"adapter.{name}")

    def _target(self, name: str) -> Any:
        return self._graph.adapter if name == "type" else _Unknown(self, f"target.{name}")

    def _var(self, name: str, default: Any = _NO_DEFAULT) -> Any:
        known = {} if self._node.project else self._graph.variables
        for variables in (known.get(self._node.package), known):
            if isinstance(variables, Mapping) and name in variables:
                return variables[name]
        if default is _NO_DEFAULT:
            raise Unresolved(f"the variable {name} has no known value")
        return default

    def _ref(self, *names: str, v: Any = None, version: Any = None) -> _Relation:
        pinned = version if v is None else v
        package = names[0] if len(names) > 1 else None
        return self._parent(names[-1], package, None if pinned is None else str(pinned))

    def _parent(self, name: str, package: str | None, version: str | None) -> _Relation:
        parents = [self._graph.nodes[parent] for parent in self._node.parents]
        named = [p for p in parents if p.name == name and package in (None, p.package)]
        exact = [p for p in named if p.version == (version or p.latest_version)]
        if len(exact or named) != 1:
            raise Unresolved(f"its reference to {name} is not in the manifest")
        parent = (exact or named)[0]
        table = parent.address[2] or name
        if parent.kind is NodeKind.MODEL and parent.materialized == "ephemeral":
            table = f"__dbt__cte__{table}"
        return _Relation(f"{PARENT_SCHEMA}{parents.index(parent)}", table, self._quote)


def _return(value: Any) -> NoReturn:
    raise _Returned(value)


def _ask_the_warehouse(name: str, *_arguments: Any, **_settings: Any) -> NoReturn:
    raise Unresolved(f"its Jinja asks the warehouse ({name})")


def _star(*arguments: Any, **settings: Any) -> str:
    given = dict(zip(("from", "relation_alias", "except", "prefix"), arguments, strict=False))
    given |= settings
    if given.get("prefix") or given.get("suffix") or len(arguments) > 4:
        _ask_the_warehouse("dbt_utils.star")
    star = f"{given['relation_alias']}.*" if given.get("relation_alias") else "*"
    left_out = ", ".join(UNMENTIONED + name for name in _plain(given.get("except") or ()))
    return f"{star} except ({left_out})" if left_out else star


def _plain(names: Any) -> Iterator[str]:
    return (name for name in map(str, names) if re.fullmatch(r"\w+", name))


def _union_relations(relations: Any, *_arguments: Any, where: Any = None, **_settings: Any) -> str:
    condition = f" where {where}" if where else ""
    return " union all by name ".join(f"select * from {table}{condition}" for table in relations)


# These ask the warehouse for a table's columns, and mean what a star does.
_SHORTCUTS = {"star": _star, "union_relations": _union_relations}
