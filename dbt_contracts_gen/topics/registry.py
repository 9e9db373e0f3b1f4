"""The REST API of a Confluent-compatible Schema Registry."""

import json
import os
from base64 import b64encode
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from msgspec import Struct

from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.wire import Mode
from dbt_contracts_gen.system.http import Response, origin, send, trusting

if TYPE_CHECKING:
    from ssl import SSLContext

_MEDIA_TYPE = "application/vnd.schemaregistry.v1+json"
_NO_SUBJECT, _NO_VERSION, _NO_SCHEMA, _NO_SUBJECT_MODE = 40401, 40402, 40403, 40408
_INVALID_SCHEMA = 42201
_FIXES = {
    401: "set SCHEMA_REGISTRY_USERNAME and SCHEMA_REGISTRY_PASSWORD, or SCHEMA_REGISTRY_TOKEN",
    403: "give these credentials access to the subject",
    404: "check that the address is the registry's root",
    429: "wait for the rate limit to pass, and run again",
}


class SchemaRefusal(Struct, frozen=True):
    """The registry will not take the schema."""

    reasons: tuple[str, ...]


class Registry:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self._headers = {"Accept": _MEDIA_TYPE, "Content-Type": _MEDIA_TYPE, **_credentials()}
        self._tls = _tls()

    def mode(self, subject: str) -> str | None:
        """The subject's own mode. None if it follows the registry's default."""
        answer = self._call("GET", f"config/{_segment(subject)}", absent=(_NO_SUBJECT_MODE,))
        return self._field(answer, "compatibilityLevel", str) if answer else None

    def default_mode(self) -> str:
        mode: str = self._field(self._call("GET", "config"), "compatibilityLevel", str)
        return mode

    def set_mode(self, subject: str, mode: Mode | str | None) -> None:
        path = f"config/{_segment(subject)}"
        if mode is None:
            self._call("DELETE", path, absent=(_NO_SUBJECT_MODE,))
        else:
            self._call(
                "PUT", path, {"compatibility": mode.value if isinstance(mode, Mode) else mode}
            )

    def version_of(self, subject: str, contract: Contract) -> int | None:
        """The version under which this very schema is registered, if it is."""
        path, absent = f"subjects/{_segment(subject)}", (_NO_SCHEMA, _INVALID_SCHEMA)
        answer = self._call("POST", path, _payload(contract), absent=absent)
        return self._field(answer, "version", int) if answer else None

    def check(self, subject: str, contract: Contract) -> SchemaRefusal | bool:
        """True if the registry would take the schema, and False if the subject has none yet."""
        if self._call("GET", f"subjects/{_segment(subject)}/versions", absent=()) is None:
            return False
        # Without a version in the path, the registry checks all that the subject's mode names.
        path = f"compatibility/subjects/{_segment(subject)}/versions?verbose=true"
        answer = self._call("POST", path, _payload(contract), may_refuse=True)
        if answer and not answer.ok:
            return SchemaRefusal((_message(answer),))
        if self._field(answer, "is_compatible", bool):
            return True
        messages = answer.json().get("messages") if answer else None
        return SchemaRefusal(tuple(map(str, messages or ())))

    def register(self, subject: str, contract: Contract) -> SchemaRefusal | int:
        """The schema's id."""
        path = f"subjects/{_segment(subject)}/versions"
        answer = self._call("POST", path, _payload(contract), may_refuse=True)
        if answer and not answer.ok:
            return SchemaRefusal((_message(answer),))
        schema_id: int = self._field(answer, "id", int)
        return schema_id

    def _call(
        self,
        method: str,
        path: str,
        payload: dict[str, str] | None = None,
        *,
        absent: tuple[int, ...] | None = None,
        may_refuse: bool = False,
    ) -> Response | None:
        """With `absent`, None stands for a missing subject or one of those error codes."""
        body = json.dumps(payload).encode() if payload else None
        url = f"{self._url}/{path}"
        answer = send(method, url, body=body, headers=self._headers, tls=self._tls)
        data = answer.json()
        code = data.get("error_code") if isinstance(data, dict) else None
        if answer.ok or (may_refuse and (answer.status == 409 or code == _INVALID_SCHEMA)):
            return answer
        if absent is not None and code in (_NO_SUBJECT, _NO_VERSION, *absent):
            return None
        cause = (
            f"the registry at {origin(url)} answered {code or answer.status}: {_message(answer)}"
        )
        raise DcgError(cause, _FIXES.get(answer.status, "check the registry's state and address"))

    def _field(self, answer: Response | None, key: str, kind: type) -> Any:
        data = answer.json() if answer else None
        if not isinstance(data, dict) or not isinstance(data.get(key), kind):
            cause = f"{origin(self._url)} does not answer like a schema registry: no `{key}`"
            raise DcgError(cause, _FIXES[404])
        return data[key]


def _segment(subject: str) -> str:
    if not subject.strip("."):
        raise DcgError(f"`{subject}` cannot name a subject", "correct it in dcg.yml")
    return quote(subject, safe="")


def _payload(contract: Contract) -> dict[str, str]:
    kind = "AVRO" if contract.standard is Standard.AVRO else "JSON"
    schema: Any = contract.document
    if kind == "AVRO" and schema.keys() == {"type"}:  # the file is a bare union or type name
        schema = schema["type"]
    return {"schema": json.dumps(schema), "schemaType": kind}


def _message(answer: Response) -> str:
    data = answer.json()
    text = str(data.get("message", "")) if isinstance(data, dict) else ""
    return (
        " ".join("".join(c if c.isprintable() else " " for c in text).split())[:1000] or "no reason"
    )


def _credentials() -> dict[str, str]:
    if token := os.environ.get("SCHEMA_REGISTRY_TOKEN", "").strip():
        return {"Authorization": f"Bearer {token}"}
    if user := os.environ.get("SCHEMA_REGISTRY_USERNAME"):
        pair = f"{user}:{os.environ.get('SCHEMA_REGISTRY_PASSWORD', '')}"
        return {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}
    return {}


def _tls() -> "SSLContext | None":
    authority = os.environ.get("SCHEMA_REGISTRY_CA_FILE")
    if not authority:
        return None
    try:
        return trusting(authority)
    except OSError as error:
        fix = "point SCHEMA_REGISTRY_CA_FILE at a PEM file"
        raise DcgError(f"cannot use the certificates in {authority}: {error}", fix) from None
