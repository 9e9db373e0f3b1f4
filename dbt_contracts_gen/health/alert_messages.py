"""Alerts in each service's shape and within its limits. They hold counts and never rows."""

from collections.abc import Callable, Sequence
from typing import Any

from dbt_contracts_gen.health.as_json import iso
from dbt_contracts_gen.health.incidents import Alert
from dbt_contracts_gen.model.durations import roughly
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.incident import Event
from dbt_contracts_gen.reports.escaping import one_line

Message = dict[str, Any]
SLACK_HEADER, SLACK_TEXT, SLACK_CONTEXT, SLACK_MESSAGE = 150, 3000, 2000, 12_000
PAGERDUTY_SUMMARY, PAGERDUTY_FIELD = 1024, 255
# Together these keep an event far below PagerDuty's 512 KB.
MOST_ITEMS, LONGEST_ITEM = 20, 300
SIGNS = {Severity.ERROR: "🔴", Severity.WARNING: "🟡", Severity.INFO: "⚪"}


def slack(alerts: Sequence[Alert]) -> Message:
    """Everything from a contract is plain text, so that it can mention nobody and link nowhere."""
    blocks: list[Message] = []
    # Each incident has a header and an owner, and shares the rest between two lists.
    room = max(SLACK_MESSAGE // len(alerts) - 600, 400) // 2
    for alert in alerts:
        sign = "🟢" if alert.event is Event.RESOLVE else SIGNS[alert.incident.severity]
        lead = "Unknown" if alert.incident.severity is Severity.INFO else "Not kept"
        blocks.append({"type": "header", "text": plain_text(f"{sign} {alert.title}", SLACK_HEADER)})
        if lines := "\n".join(f"• {line}" for line in _few(alert.breaches)):
            blocks.append(
                {"type": "section", "text": plain_text(f"{lead}:\n{lines}", min(room, SLACK_TEXT))}
            )
        facts = _facts(alert)
        context = [
            f"Owner: {', '.join(filter(None, (facts['owner'], facts['owner_contact'])))}",
            f"Since {alert.incident.opened_at:%Y-%m-%d %H:%M} UTC",
        ]
        if alert.event is Event.RESOLVE:
            context.append(f"Recovered in {roughly(alert.open_for)}")
        if facts["consumers"]:
            context.append(f"Read by: {'; '.join(facts['consumers'])}")
        elements: list[Message] = [plain_text(text, min(room, SLACK_CONTEXT)) for text in context]
        if alert.link:
            link = f"<{slack_escaped(alert.link).replace('|', '%7C')}|Open in the catalog>"
            elements.append({"type": "mrkdwn", "text": link})
        blocks.append({"type": "context", "elements": elements})
    preview = slack_escaped(cut("; ".join(alert.title for alert in alerts), LONGEST_ITEM))
    return {"text": preview, "mrkdwn": False, "blocks": blocks}


def pagerduty(alerts: Sequence[Alert]) -> Message:
    (alert,) = alerts
    if alert.event is Event.RESOLVE:
        return {"event_action": "resolve", "dedup_key": alert.incident.key}
    message: Message = {"event_action": "trigger", "dedup_key": alert.incident.key}
    facts = _facts(alert)
    message["payload"] = {
        "summary": cut(f"{alert.title}: {'; '.join(facts['breaches'])}", PAGERDUTY_SUMMARY),
        "source": cut(facts["table"], PAGERDUTY_FIELD),
        "severity": "critical" if alert.event is Event.ESCALATE else alert.incident.severity.value,
        "timestamp": iso(alert.incident.opened_at),
        "group": cut(facts["owner"] or "", PAGERDUTY_FIELD),
        "class": "data contract",
        "custom_details": facts,
    }
    links = [{"href": alert.link, "text": "Open in the catalog"}] if alert.link else []
    return message | {"client": "dbt-contracts-gen", "links": links}


def webhook(alerts: Sequence[Alert]) -> Message:
    (alert,) = alerts
    return {
        "format": 1,
        "event": alert.event.value,
        "incident": alert.incident.key,
        "severity": alert.incident.severity.value,
        "title": alert.title,
        "opened_at": iso(alert.incident.opened_at),
        "resolved_at": iso(alert.incident.resolved_at),
        "url": alert.link,
    } | _facts(alert)


WRITERS: dict[str, Callable[[Sequence[Alert]], Message]] = {
    "slack": slack,
    "pagerduty": pagerduty,
    "webhook": webhook,
}


def _facts(alert: Alert) -> Message:
    table = alert.health.table if alert.health else None
    owner = table and (table.interface.owner or table.contract.owner)
    texts = {
        "table": alert.incident.table,
        "contract": table and table.contract.id,
        "contract_version": table and table.contract.version,
        "owner": table and table.owner,
        "owner_contact": owner and (owner.email or owner.contact),
    }
    facts = {
        k: cut(one_line(str(text)), LONGEST_ITEM) if text else None for k, text in texts.items()
    }
    return {**facts, "breaches": _few(alert.breaches), "consumers": _few(alert.consumers)}


def _few(items: Sequence[object]) -> list[str]:
    shown = [cut(one_line(str(item)), LONGEST_ITEM) for item in items[:MOST_ITEMS]]
    return shown + [f"and {len(items) - MOST_ITEMS} more"] * (len(items) > MOST_ITEMS)


def plain_text(text: str, limit: int) -> Message:
    escaped = slack_escaped(text)
    if _size(escaped) > limit:
        escaped = cut(escaped, limit)
        if escaped.rfind("&") > escaped.rfind(";"):
            escaped = escaped[: escaped.rfind("&")] + "..."
    return {"type": "plain_text", "text": escaped, "emoji": False}


def slack_escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _size(text: str) -> int:
    """In bytes, which is safe however a service counts characters."""
    return len(text.encode(errors="replace"))


def cut(text: str, limit: int) -> str:
    if _size(text) <= limit:
        return text
    return text.encode(errors="replace")[: limit - 3].decode(errors="ignore") + "..."
