"""The catalog's files, by path."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from functools import cache, partial
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment
from markdown_it import MarkdownIt
from markupsafe import Markup

from dbt_contracts_gen.catalog import charts, content, lineage
from dbt_contracts_gen.catalog.content import Catalog
from dbt_contracts_gen.catalog.search import search_entry, search_index
from dbt_contracts_gen.health.as_text import percent
from dbt_contracts_gen.health.states import State, TableHealth
from dbt_contracts_gen.health.tables import page_name
from dbt_contracts_gen.model.durations import format_duration, roughly
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.wording import counted, describe
from dbt_contracts_gen.system.templates import Templates

_ASSETS = ("catalog.css", "catalog.js", "icon.svg")
_EMAIL = re.compile(r"[^@\s:/]+@[^@\s]+\.\w+")
_PLAIN_TEXT = re.compile(r"[A-Za-z][A-Za-z0-9 ,.;'()-]*")


class _Sandbox(SandboxedEnvironment):
    """Jinja's verdict on an attribute depends only on the type, and is slow to reach."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._verdicts: dict[tuple[type, str], bool] = {}

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        key = type(obj), attr
        if key not in self._verdicts:
            self._verdicts[key] = super().is_safe_attribute(obj, attr, value)
        return self._verdicts[key]


class Pages:
    """`catalog` is what every template knows by that name."""

    def __init__(self, catalog: object, templates: Templates) -> None:
        self._templates, self._environment = templates, _environment(catalog, templates)

    def page(self, name: str, root: str = "", **context: Any) -> str:
        try:
            return self._environment.get_template(name).render(root=root, **context)
        except TemplateError as error:
            at = Location(f"catalog/{getattr(error, 'name', None) or name}")
            fix = "correct it, or delete it to use the built-in one"
            raise DcgError(f"the template failed: {error.message}", fix, at) from None

    def assets(self, searched: Iterable[dict[str, Any]]) -> dict[str, str]:
        files = {f"assets/{name}": self._templates.text(f"catalog/{name}") for name in _ASSETS}
        return files | {"assets/search-index.js": search_index(searched)}


def site_files(catalog: Catalog, templates: Templates) -> dict[str, str]:
    pages = Pages(catalog, templates)
    files = pages.assets(_searched(catalog, health) for health in catalog.health.tables)
    files |= {
        name: pages.page(name) for name in ("index.html", "contracts.html", "governance.html")
    }
    for health in catalog.health.tables:
        files[f"tables/{page_name(health.table.key)}"] = pages.page(
            "table.html", "../", health=health
        )
    return files


def _environment(catalog: object, templates: Templates) -> SandboxedEnvironment:
    environment = _Sandbox(
        loader=FunctionLoader(partial(_template, templates)),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals |= {"catalog": catalog, "State": State, "picture": lineage.picture}
    environment.filters |= {
        "charts": charts.charts,
        "counted": counted,
        "day": _day,
        "describe": describe,
        "documented": content.documented,
        "domain": content.domain_of,
        "duration": format_duration,
        "enforced": content.enforced,
        "fields": content.fields,
        "markdown": _markdown,
        "missed_levels": content.missed_levels,
        "moment": _moment,
        "roughly": roughly,
        "troubles": content.troubles,
        "page": lambda table: f"tables/{page_name(table.key)}",
        "percent": percent,
        "promise_rows": content.promise_rows,
    }
    environment.tests |= {
        "email_address": _EMAIL.fullmatch,
        "troubled": content.needs_attention,
        "web_address": _is_web_address,
    }
    return environment


def _template(templates: Templates, name: str) -> str | None:
    """One template may include another, but no file outside their folder."""
    with suppress(FileNotFoundError):
        if re.fullmatch(r"\w[\w.-]*", name):
            return templates.text(f"catalog/{name}")
    return None


def _searched(catalog: Catalog, health: TableHealth) -> dict[str, Any]:
    table = health.table
    entry = search_entry(
        table.key, table.contract, table.interface, content.fields(table), table.owner
    )
    place = {"page": page_name(table.key), "table": catalog.address(table)[-1]}
    return entry | place | {"stage": catalog.stage(table), "state": health.state.value}


def _moment(at: datetime) -> str:
    return f"{_day(at)}, {at:%H:%M} UTC"


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}".replace(" ", "\N{NO-BREAK SPACE}")


def _is_web_address(text: str | None) -> bool:
    return bool(text and re.match("https?://", text, re.IGNORECASE))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default").disable("image")
    parser.validateLink = _is_web_address  # type: ignore[method-assign, assignment]
    return parser


@cache
def _markdown(text: str) -> Markup:
    """With no HTML, no image to fetch and no link but to the web. Headings move two levels down."""
    if _PLAIN_TEXT.fullmatch(text):  # most of a large project's descriptions
        return Markup("<p>{}</p>").format(text)
    parser = _parser()
    tokens = parser.parse(re.sub(r"\A(\s*<!--.*?-->)+", "", text, flags=re.DOTALL))
    for token in tokens:
        token.attrs.pop("style", None)  # the page's policy allows no inline style
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))
