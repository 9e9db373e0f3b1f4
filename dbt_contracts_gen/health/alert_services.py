"""Slack, PagerDuty and plain webhooks: where their secrets are, and how fast they take messages."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.settings.health import AlertRoute
from dbt_contracts_gen.system import http

TIMEOUT_SECONDS = 10.0
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")


class Service(Struct, frozen=True):
    title: str
    url_env: str
    key_env: str | None = None
    default_url: str | None = None  # a service that has one is told apart by its key
    batch: int = 1  # incidents in one request
    pause_seconds: float = 0  # between requests


SERVICES = {
    # One message a second, of at most 50 blocks.
    "slack": Service("Slack", "DCG_SLACK_URL", batch=12, pause_seconds=1),
    # 120 events a minute for each routing key.
    "pagerduty": Service(
        "PagerDuty",
        "DCG_PAGERDUTY_URL",
        "DCG_PAGERDUTY_KEY",
        "https://events.pagerduty.com/v2/enqueue",
        pause_seconds=0.5,
    ),
    "webhook": Service("the webhook", "DCG_WEBHOOK_URL", "DCG_WEBHOOK_TOKEN"),
}


class Undelivered(DcgError):
    def __init__(self, cause: str, fix: str, status: int) -> None:
        super().__init__(cause, fix)
        self.status = status  # 0 if the service did not answer

    @property
    def is_refusal(self) -> bool:
        return self.status // 100 == 4 and self.status not in (408, 429)

    @property
    def is_about_message(self) -> bool:
        return self.status in (400, 413, 422)


@dataclass(frozen=True, slots=True)
class Destination:
    name: str  # stored: the service, and the variable that tells it from others of its kind
    kind: str
    url: str = field(repr=False)
    key: str | None = field(repr=False)

    @property
    def service(self) -> Service:
        return SERVICES[self.kind]

    def post(self, message: Mapping[str, Any]) -> None:
        headers = {"Content-Type": "application/json"}
        if self.kind == "pagerduty":
            message = {"routing_key": self.key, **message}
        elif self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        body, status = json.dumps(message).encode(), 0
        try:
            answer = http.send(
                "POST", self.url, body=body, headers=headers, timeout=TIMEOUT_SECONDS
            )
            # The answer's body is not shown, since it may quote the address or the key.
            problem = None if answer.ok else f"it answered with HTTP {answer.status}"
            status = answer.status
        except DcgError as error:
            # For some services even the host name is the secret.
            problem = (
                error.cause.replace(http.origin(self.url), "it") if _splits(self.url) else None
            )
            problem = problem or "its address is not a valid URL"
        if problem:
            fix = "check the variable and the service; the next run tries again"
            raise Undelivered(f"no alert reached {self.name}: {problem}", fix, status)


def default_routes(environment: Mapping[str, str]) -> list[AlertRoute]:
    routes = (AlertRoute(to="slack"), AlertRoute(to="pagerduty"), AlertRoute(to="webhook"))
    found = [route for route in routes if environment.get(_secret_variable(route))]
    if not found:
        names = ", ".join(map(_secret_variable, routes))
        fix = f"set one of {names}, or list `health.alerts` in {SETTINGS_FILE}"
        raise DcgError("there is nowhere to send alerts", fix)
    return found


def destination_of(route: AlertRoute, index: int, environment: Mapping[str, str]) -> Destination:
    service = SERVICES[route.to]
    at = Location(SETTINGS_FILE, ("health", "alerts", index))
    for setting, name in (("url_env", route.url_env), ("key_env", route.key_env)):
        if name is not None and not _VARIABLE.fullmatch(name):
            fix = "keep the secret in the environment, and write the variable's name in capitals"
            raise DcgError(f"`{setting}` is not the name of a variable", fix, at.child(setting))
    for name in filter(None, (_secret_variable(route), route.url_env, route.key_env)):
        if not environment.get(name, "").strip():
            raise DcgError(f"{name} is not set", "set it, or take this route out", at)
    url = environment.get(route.url_env or service.url_env, "").strip() or service.default_url
    # The default token belongs to the default address, and goes to no other.
    own_key = service.key_env if service.default_url or not route.url_env else None
    key = environment.get(route.key_env or own_key or "", "").strip()
    return Destination(f"{route.to}:{_secret_variable(route)}", route.to, url or "", key or None)


def _secret_variable(route: AlertRoute) -> str:
    service = SERVICES[route.to]
    if service.default_url:
        return route.key_env or service.key_env or ""
    return route.url_env or service.url_env


def _splits(url: str) -> bool:
    try:
        return bool(http.origin(url))
    except ValueError:
        return False
