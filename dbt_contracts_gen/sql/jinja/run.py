"""One rendering of one template, with one outcome for each question that we cannot answer."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from functools import cached_property, partial
from typing import Any, NoReturn

from dbt_contracts_gen.model.graph import Graph, Node
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.jinja.lookup import Lookup, Macro
from dbt_contracts_gen.sql.jinja.objects import MODULES, Config, Names
from dbt_contracts_gen.sql.jinja.sandbox import MACRO, jinja_globals, template
from dbt_contracts_gen.sql.jinja.unknowns import DECISIONS, Unknown, result_of
from dbt_contracts_gen.sql.jinja.warehouse import THIS_SCHEMA, Warehouse

MOST_CHARACTERS = 20_000_000  # mostly blank space, in a model that loops
_ONLY_THE_RUN_KNOWS = (
    "database",
    "dbt_metadata_envs",
    "dbt_version",
    "invocation_args_dict",
    "invocation_id",
    "run_started_at",
    "schema",
    "selected_resources",
    "thread_id",
)
_NOT_OFFLINE = ("metric", "function", "defer_relation", "sql", "compiled_code", "toyaml")
_NO_DEFAULT = object()


class Refused(Unresolved):
    """The template raised an error of its own, as it would in dbt."""


class _Returned(Exception):
    """dbt's `return()` leaves a macro by raising."""


class Run(Mapping[str, Any]):
    """The names that a template sees. Each is looked up when it is first used."""

    def __init__(
        self,
        graph: Graph,
        lookup: Lookup,
        node: Node,
        warehouse: Warehouse,
        shortcuts: Mapping[str, Any],
    ) -> None:
        self._graph, self._lookup, self._node, self._shortcuts = graph, lookup, node, shortcuts
        self._variables = lookup.variables(node)
        self._builtins = {**jinja_globals(), **self._dbt_names(), **warehouse.names(self._dispatch)}
        self._found: dict[str, Any] = {}
        self._compiled: dict[Macro, Any] = {}
        self.variables: dict[str, str] = {}  # those that were read, with their values as written
        self.defaults: dict[str, str] = {}  # of environment variables, by the word for each

    @property
    def macros(self) -> set[Macro]:
        return set(self._compiled)

    def render(self, source: str) -> str:
        if "{" not in source:
            return source
        compiled, pieces, size = template(source), [], 0
        for piece in compiled.root_render_func(compiled.new_context(self, shared=True)):  # type: ignore[arg-type]
            pieces.append(piece)
            size += len(piece)
            if size > MOST_CHARACTERS:
                raise Unresolved(f"its Jinja writes over {MOST_CHARACTERS:,} characters")
        return "".join(pieces)

    def __getitem__(self, name: str) -> Any:
        if name not in self._found:
            self._found[name] = self._find(name)
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def _find(self, name: str) -> Any:
        if macro := self._lookup.own(self._node, name):
            return partial(self._call, macro)
        if name in _NOT_OFFLINE:
            return Names(partial(_not_offline, name), partial(_not_offline, name))
        if name in ("model", "graph"):
            return self._model if name == "model" else self._lookup.described
        if name in self._builtins:
            return self._builtins[name]
        if name in self._lookup.macros or name in ("dbt", "dbt_utils"):
            return Names(partial(self._in_package, name))
        return self._in_package("dbt", name)

    def _in_package(self, package: str, name: str) -> Any:
        if package == "dbt" and name in self._builtins:
            return self._builtins[name]
        if shortcut := self._shortcuts.get(f"{package}.{name}"):
            return shortcut
        if macro := self._lookup.in_package(package, name):
            return partial(self._call, macro)
        raise KeyError(name)

    def _call(self, macro: Macro, /, *arguments: Any, **settings: Any) -> Any:
        if macro not in self._compiled:
            module = template(macro.source, is_macro=True).make_module(self, shared=True)  # type: ignore[arg-type]
            self._compiled[macro] = getattr(module, MACRO)
        try:
            return self._compiled[macro](*arguments, **settings)
        except _Returned as returned:
            return returned.args[0]

    def _dispatch(self, macro_name: str, macro_namespace: str | None = None) -> Any:
        if macro := self._lookup.dispatched(self._node, macro_name, macro_namespace):
            return partial(self._call, macro)
        raise Unresolved(f"the macro {macro_name} is not in the manifest")

    def _dbt_names(self) -> dict[str, Any]:
        is_incremental = self._node.materialized not in ("view", "table", "ephemeral")
        complaints: Mapping[str, Callable[..., Any]] = {"warn": _nothing}
        return {
            "config": Config(lambda: self._model.get("config") or {}),
            "var": Names({"has_var": self._variables.__contains__}.__getitem__, self._var),
            "env_var": self._env_var,
            "execute": True,
            "is_incremental": lambda: is_incremental and bool(Unknown("is_incremental()")),
            "should_full_refresh": lambda: Unknown("flags.FULL_REFRESH"),
            "flags": Names(_flag),
            "target": Names(self._target),
            "project_name": self._graph.project,
            "context": self,
            "builtins": Names(lambda name: self._builtins[name]),
            "exceptions": Names(lambda name: complaints.get(name, _refuse)),
            "modules": MODULES,
            "return": _return,
            "render": self.render,
            "tojson": lambda value, default=None, **options: json.dumps(value, **options),
            "fromjson": partial(_loaded, "fromjson", json.loads),
            "fromyaml": partial(_loaded, "fromyaml", self._graph.facts.load_yaml),
            "local_md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
            **dict.fromkeys(("set", "set_strict"), lambda items, *_: _Set(items)),
            **dict.fromkeys(("zip", "zip_strict"), lambda *lists, **_: zip(*lists, strict=False)),
            **dict.fromkeys(("log", "print", "debug"), _nothing),
            **{name: Unknown(name) for name in _ONLY_THE_RUN_KNOWS},
        }

    @cached_property
    def _model(self) -> dict[str, Any]:
        return self._lookup.entry(self._node.id) | {"schema": THIS_SCHEMA}

    def _target(self, name: str) -> Any:
        if name == "get":
            return lambda key, _default=None: self._target(key)
        name = "name" if name == "target_name" else name
        return self._graph.adapter if name == "type" else Unknown(f"target.{name}")

    def _var(self, var_name: str, default: Any = _NO_DEFAULT) -> Any:
        DECISIONS.get().has_assumed = True  # a job may pass another value
        value = self._variables.get(var_name, _NO_DEFAULT)
        self.variables[var_name] = "" if value is _NO_DEFAULT else repr(value)
        if value is _NO_DEFAULT:
            return result_of("var", (var_name,), {}) if default is _NO_DEFAULT else default
        return self.render(value) if isinstance(value, str) else deepcopy(value)

    def _env_var(self, var: str, default: Any = None) -> Unknown:
        value = result_of("env_var", (var,) if default is None else (var, default), {})
        if default is not None:
            self.defaults[str(value)] = str(default)
        return value


class _Set(set[Any]):
    """Python's own order changes from one process to the next."""

    def __iter__(self) -> Iterator[Any]:
        return iter(sorted(super().__iter__(), key=repr))


def _loaded(name: str, load: Callable[[str], Any], text: Any, default: Any = None) -> Any:
    if isinstance(text, Unknown):
        return result_of(name, (text,), {})
    try:
        return load(text)
    except ValueError:
        return default


def _flag(name: str) -> Any:
    if name == "WHICH":
        return "run" if Unknown("dbt run") else "build"
    return Unknown(f"flags.{name}")


def _nothing(*_arguments: Any, **_settings: Any) -> str:
    return ""


def _return(value: Any) -> NoReturn:
    raise _Returned(value)


def _refuse(message: object = "", *_arguments: Any, **_settings: Any) -> NoReturn:
    raise Refused(f"its Jinja raises an error ({' '.join(str(message).split())[:120]})")


def _not_offline(name: str, *_arguments: Any, **_settings: Any) -> NoReturn:
    raise Unresolved(f"its Jinja uses `{name}`, which only dbt has")
