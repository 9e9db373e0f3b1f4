"""The files of the whole hub's catalog, by path."""

from dbt_contracts_gen.catalog.hub_content import HubCatalog
from dbt_contracts_gen.catalog.search import search_entry
from dbt_contracts_gen.catalog.site import Pages
from dbt_contracts_gen.system.templates import Templates

_TEMPLATES = {
    "index.html": "hub_index.html",
    "contracts.html": "hub_contracts.html",
    "governance.html": "governance.html",
}


def hub_site_files(catalog: HubCatalog, templates: Templates) -> dict[str, str]:
    pages, tables = Pages(catalog, templates), catalog.tables.values()
    entries = (
        search_entry(t.key, t.contract, t.interface, t.fields, t.owner)
        | {"page": t.page, "table": t.listed.table.table, "stage": t.stage, "state": t.state.value}
        for t in tables
    )
    files = pages.assets(entries) | {path: pages.page(name) for path, name in _TEMPLATES.items()}
    return files | {
        f"tables/{t.page}": pages.page("hub_table.html", "../", table=t) for t in tables
    }
