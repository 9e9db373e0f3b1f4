"""`dcg health --alert`: tell each destination of each incident once, and of its end."""

import os
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import islice

from dbt_contracts_gen.health.alert_messages import WRITERS
from dbt_contracts_gen.health.alert_services import (
    Destination,
    Undelivered,
    default_routes,
    destination_of,
)
from dbt_contracts_gen.health.audience import Readership
from dbt_contracts_gen.health.history import History
from dbt_contracts_gen.health.incident_log import IncidentLog
from dbt_contracts_gen.health.incidents import Alert, changed_incidents
from dbt_contracts_gen.health.states import Health
from dbt_contracts_gen.health.tables import page_name
from dbt_contracts_gen.model.errors import DcgError, closest
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.incident import Event, Incident
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.settings.health import AlertRoute, HealthSettings
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.yamlio.positions import located_errors

_MOST_FAULTS = 3  # in a row, after which the service is taken to be down


def send_alerts(
    settings: HealthSettings,
    readership: Readership,
    history: History,
    health: Health,
    tree: FileTree,
    escalate_after: timedelta | None,
    *,
    dry_run: bool,
) -> tuple[list[str], list[DcgError]]:
    """What was sent and what failed. One destination's fault does not silence the others."""
    destinations, errors = destinations_of(settings, tree)
    log = IncidentLog(history)
    log.update(partial(changed_incidents, health), health.period.until)
    notes = list(_doubts(settings.alerts, health))
    tables = {found.table.key: found for found in health.tables}
    site = settings.catalog_url

    def alert(event: Event, incident: Incident) -> Alert:
        open_for = (incident.resolved_at or health.period.now) - incident.opened_at
        if (found := tables.get(incident.table)) is None:
            return Alert(event, incident, None, open_for=open_for)
        link = site and f"{site.rstrip('/')}/tables/{page_name(incident.table)}"
        return Alert(event, incident, found, readership.audience(found.table), link, open_for)

    triggers = [alert(Event.TRIGGER, incident) for incident in log.still_open()]
    for destination, routes in destinations.items():
        due = [alert(Event.RESOLVE, ended) for ended in log.resolved_since_told(destination.name)]
        for one in triggers:
            is_overdue = (
                escalate_after
                and one.incident.severity is Severity.ERROR
                and one.open_for >= escalate_after
            )
            taking = [r for r in routes if _takes(r, one) and (is_overdue or not r.escalation)]
            if taking and not log.has_told(one.incident, destination.name):
                due.append(one)
            elif is_overdue and not all(route.escalation for route in taking):
                due.append(replace(one, event=Event.ESCALATE))
        for outcome in _deliver(log, destination, due, dry_run=dry_run):
            if isinstance(outcome, DcgError):
                errors.append(outcome)
            else:
                notes.append(
                    f"{'would tell' if dry_run else 'told'} {destination.name}: {outcome.title}"
                )
    return notes, errors


def destinations_of(
    settings: HealthSettings, tree: FileTree
) -> tuple[dict[Destination, list[AlertRoute]], list[DcgError]]:
    destinations: dict[Destination, list[AlertRoute]] = {}
    errors = []
    for index, route in enumerate(settings.alerts or default_routes(os.environ)):
        try:
            with located_errors(tree):
                destinations.setdefault(destination_of(route, index, os.environ), []).append(route)
        except DcgError as error:
            errors.append(error)
    return destinations, errors


def _doubts(routes: Sequence[AlertRoute], health: Health) -> Iterator[str]:
    owners = {found.table.owner.casefold(): found.table.owner for found in health.tables}
    for route in routes:
        if route.owner and route.owner.casefold() not in owners:
            near = closest(route.owner, owners.values())
            hint = f"; did you mean `{near}`?" if near else ""
            yield f"warning: alerts are routed for `{route.owner}`, who owns no table{hint}"


def _takes(route: AlertRoute, alert: Alert) -> bool:
    least = route.severity or ("error" if route.to == "pagerduty" or route.consumer else "warning")
    order = list(Severity)
    if alert.health is None or order.index(alert.incident.severity) > order.index(Severity(least)):
        return False
    if route.owner and route.owner.casefold() != alert.health.table.owner.casefold():
        return False
    readers = {name.casefold() for one in alert.consumers for name in (one.name, one.team or "")}
    return not route.consumer or route.consumer.casefold() in readers


def _deliver(
    log: IncidentLog, destination: Destination, alerts: Sequence[Alert], *, dry_run: bool
) -> Iterator[Alert | DcgError]:
    """Claims each message first, so that two runs at once do not both send it."""
    claimed = (one for one in alerts if log.claim(one.incident, destination.name, one.event))
    alone: list[Alert] = []  # of a batch that was refused, to find the one at fault
    unended: set[str] = set()
    pause, faults = 0.0, 0

    def settle(batch: Sequence[Alert], *, sent: bool) -> None:
        for one in batch:
            log.settle(one.incident, destination.name, one.event, sent=sent)

    try:
        while faults < _MOST_FAULTS and (
            batch := [alone.pop(0)] if alone else list(islice(claimed, destination.service.batch))
        ):
            # A key is used again, so a late `resolve` would end the incident that came after it.
            if batch[0].incident.key in unended:
                settle(batch[:1], sent=False)
                alone += batch[1:]
                continue
            try:
                if not dry_run:
                    time.sleep(pause)
                    pause = destination.service.pause_seconds
                    destination.post(WRITERS[destination.kind](batch))
            except Undelivered as error:
                if error.is_about_message and len(batch) > 1:
                    alone += batch
                    continue
                settle(batch, sent=False)
                unended.update(one.incident.key for one in batch)
                faults = 0 if error.is_refusal else faults + 1 if error.status else _MOST_FAULTS
                tables = listed([one.incident.table for one in batch])
                yield DcgError(f"{error.cause}, about {tables}", error.fix)
            else:
                settle(batch, sent=True)
                faults = 0
                yield from batch
    finally:
        settle(alone, sent=False)
