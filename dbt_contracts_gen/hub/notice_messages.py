"""A notice in each alert service's shape, and which routes take it."""

from collections.abc import Callable
from hashlib import sha256

from dbt_contracts_gen.health.alert_messages import (
    LONGEST_ITEM,
    PAGERDUTY_FIELD,
    SIGNS,
    SLACK_CONTEXT,
    SLACK_HEADER,
    Message,
    cut,
    plain_text,
    slack_escaped,
)
from dbt_contracts_gen.hub.notices import Notice
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.settings.health import AlertRoute

NEXT_STEP = "Run dcg hub pull to see which of your models it concerns."


def takes(route: AlertRoute, notice: Notice) -> bool:
    """Unless a route says otherwise, only a date that has passed wakes anyone."""
    order, who = list(Severity), notice.subscriber
    least = Severity(route.severity or ("error" if route.to == "pagerduty" else "info"))
    return (
        not route.escalation
        and order.index(notice.severity) <= order.index(least)
        and (route.owner or "").casefold() in ("", (notice.table.owner or "").casefold())
        and (route.consumer or "").casefold() in ("", who.name.casefold(), who.team.casefold())
    )


def _facts(notice: Notice) -> Message:
    texts = {
        "title": notice.title,
        "project": notice.producer,
        "table": notice.table.label,
        "subject": notice.subject,
        "date": notice.day,
        "owner": notice.table.owner,
        "subscriber": notice.subscriber.name,
        "team": notice.subscriber.team,
        "contact": notice.subscriber.contact,
    }
    return {
        k: cut(one_line(str(text)), LONGEST_ITEM) if text else None for k, text in texts.items()
    }


def _id(notice: Notice) -> str:
    return sha256(f"{notice.producer} {notice.key}".encode()).hexdigest()[:32]


def _slack(notice: Notice) -> Message:
    facts = _facts(notice)
    whom = ", ".join(filter(None, (facts["team"], facts["contact"])))
    lines = (f"For {facts['subscriber']} ({whom})", f"Owner: {facts['owner'] or notice.producer}")
    return {
        "text": slack_escaped(facts["title"]),
        "mrkdwn": False,
        "blocks": [
            {
                "type": "header",
                "text": plain_text(f"{SIGNS[notice.severity]} {facts['title']}", SLACK_HEADER),
            },
            {
                "type": "section",
                "text": plain_text(f"{facts['title']}. {NEXT_STEP}", SLACK_CONTEXT),
            },
            {"type": "context", "elements": [plain_text(line, SLACK_CONTEXT) for line in lines]},
        ],
    }


def _pagerduty(notice: Notice) -> Message:
    facts = _facts(notice)
    payload = {
        "summary": f"{facts['title']}, and {facts['subscriber']} reads it",
        "source": cut(f"{notice.producer}/{facts['table']}", PAGERDUTY_FIELD),
        "severity": notice.severity.value,
        "class": "data contract",
        "custom_details": facts,
    }
    return {"event_action": "trigger", "dedup_key": _id(notice), "payload": payload}


def _webhook(notice: Notice) -> Message:
    about = {"event": notice.event, "notice": _id(notice), "severity": notice.severity.value}
    return {"format": 1, **about, **_facts(notice)}


WRITERS: dict[str, Callable[[Notice], Message]] = {
    "slack": _slack,
    "pagerduty": _pagerduty,
    "webhook": _webhook,
}
