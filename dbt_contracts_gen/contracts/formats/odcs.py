"""Open Data Contract Standard 3.0 to 3.2."""

from datetime import date

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.contracts.formats import common
from dbt_contracts_gen.contracts.formats.engines.reading import read_engine_checks
from dbt_contracts_gen.contracts.formats.examples import example_rows
from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.odcs_properties import (
    Custom,
    PropertyReader,
    required_name,
)
from dbt_contracts_gen.contracts.formats.odcs_relationships import read_relationships
from dbt_contracts_gen.contracts.formats.quality import read_quality
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.formats.service_levels import odcs_levels
from dbt_contracts_gen.contracts.formats.table import TableBuilder
from dbt_contracts_gen.model.contract import Contract, Server, ServiceLevel, Standard
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.interface import Interface, Owner
from dbt_contracts_gen.model.records import replace


def read_odcs(root: ContractNode, documents: Documents) -> Contract:
    if (root.text("apiVersion") or "").lstrip("vV").startswith("2") or "dataset" in root.data:
        fix = "convert the contract to ODCS 3"
        raise DcgError("ODCS 2 is not supported", fix, root.place("apiVersion"))
    remarks: list[Finding] = []
    custom = Custom(root)
    defaults = custom.child("dbt")
    servers = tuple(map(_server, root.listed("servers")))
    types = [server.type for server in servers]
    server_type = next((kind for kind in types if find_adapter(kind)), types[0] if types else None)
    nodes: dict[str, ContractNode] = {}
    tables: dict[str, TableBuilder] = {}
    for node in root.listed("schema"):
        name = required_name(node)
        if nodes.setdefault(name, node) is not node:
            raise DcgError(f"`{name}` appears twice", "remove or rename one of them", node.at)
        table = tables[name] = common.open_table(name, Custom(node).child("dbt"), defaults, remarks)
        table.columns = PropertyReader(table, server_type).members(node, ())
        read_quality(node, table)
    for name, node in nodes.items():
        read_relationships(node, tables[name], root, documents)
    by_any_name = {
        n.text("physicalName") or name: tables[name] for name, n in nodes.items()
    } | tables
    common.link_references(by_any_name)
    read_engine_checks(by_any_name)
    levels = odcs_levels(root, custom.optional("servicelevels"), by_any_name)
    version, owner = root.text("version"), _owner(root, custom)
    major = common.major_of(version, root.place("version"), remarks)

    def interface(name: str, node: ContractNode) -> Interface:
        own = Custom(node)
        closed = common.close_table(tables[name], name, node, own.place("dbt"), major, owner)
        examples = own.data.get("examples")
        return replace(
            closed,
            deprecation_date=closed.deprecation_date or _end_of_life(levels, closed.name),
            examples=example_rows(examples if isinstance(examples, list) else [], tables[name]),
        )

    about, price = root.optional("description"), root.optional("price")
    price_parts = (price.prose(key) for key in ("priceAmount", "priceCurrency", "priceUnit"))
    period = defaults.prose("notice_period") or custom.prose("noticePeriod")
    status = (root.prose("status") or "").lower()
    return Contract(
        id=root.text("id") or root.prose("name") or root.at.file,
        version=version,
        file=root.at.file,
        standard=Standard.ODCS,
        interfaces=tuple(interface(name, node) for name, node in nodes.items()),
        title=root.prose("name"),
        description=about.prose("purpose") or root.prose("description"),
        status=None if status in ("", "unspecified") else status,
        owner=owner,
        domain=root.prose("domain"),
        tags=root.words("tags"),
        terms=common.present(
            usage=about.prose("usage"),
            limitations=about.prose("limitations"),
            billing=custom.prose("billing") or " ".join(filter(None, price_parts)),
            policies=custom.json("policies"),
        ),
        notice_period=common.notice_period(period, defaults.place("notice_period"), remarks),
        service_levels=levels,
        servers=servers,
        remarks=tuple(remarks),
    )


def _server(node: ContractNode) -> Server:
    """What ODCS has no key or type for, such as a topic, is in the custom properties."""
    custom = Custom(node)
    facts = custom.data | node.data | {"type": custom.prose("customType") or node.prose("type")}
    return common.read_server(node.prose("server") or "", ContractNode(facts, node.at))


def _end_of_life(levels: tuple[ServiceLevel, ...], model: str) -> date | None:
    for level in levels:
        if level.name.lower() in ("endoflife", "el") and level.model in (None, model):
            try:
                return date.fromisoformat(level.text[:10])
            except ValueError:
                cause = f"`{level.text}` is not a date"
                raise DcgError(cause, "write it as YYYY-MM-DD", level.location) from None
    return None


def _owner(root: ContractNode, custom: Custom) -> Owner | None:
    """The team, else its member in the owner's role; reached by the first support channels."""
    team = root.optional("team")
    is_list = isinstance(root.data.get("team"), list)
    members = root.listed("team") if is_list else team.listed("members")
    current = [member for member in members if not member.data.get("dateOut")]
    lead = next((m for m in current if "owner" in (m.prose("role") or "").lower()), None)
    username = lead.prose("username") if lead else None
    person = (lead.prose("name") if lead else None) or username
    channels = list(root.listed("support")) if isinstance(root.data.get("support"), list) else []
    urls = [url for channel in channels if (url := channel.prose("url"))]
    emails = [url.removeprefix("mailto:") for url in urls if url.startswith("mailto:")]
    emails += [username] if username and "@" in username else []
    name = team.prose("name") or root.prose("team") or custom.prose("owner")
    chat = next((c.prose("channel") for c in channels if not c.prose("url")), None)
    owner = Owner(
        name=name or person,
        email=emails[0] if emails else None,
        url=next((url for url in urls if not url.startswith("mailto:")), None),
        contact=(person if name else None) or chat,
    )
    return None if owner == Owner() else owner
