"""HTTP with timeouts and retries. Only ever called when the user asked for it."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from msgspec import Struct

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.files import MAX_FILE_BYTES, check_size

if TYPE_CHECKING:
    from ssl import SSLContext

TIMEOUT_SECONDS = 20
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30
_WORTH_RETRYING = frozenset({408, 429, 500, 502, 503, 504})


class Response(Struct, frozen=True):
    status: int
    body: bytes
    retry_after: str | None = None

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> Any:
        """None if the body is not JSON."""
        import json

        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


def origin(url: str) -> str:
    """The part of an address that is safe to print. Webhooks keep their secret in the rest."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def send(
    method: str,
    url: str,
    *,
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float = TIMEOUT_SECONDS,
    attempts: int = 4,
    tls: "SSLContext | None" = None,
) -> Response:
    """The last answer, whatever its status. Raises DcgError if none came.

    A redirect is an answer and is not followed, because it would take credentials along.
    """
    from http.client import HTTPException

    _require_web_address(url)
    for attempt in range(1, attempts + 1):
        pause = FIRST_PAUSE_SECONDS * 2 ** (attempt - 1)
        try:
            response = _exchange(method, url, body, headers or {}, timeout, tls)
        except ValueError:
            fix = "look for a stray space or line break in the address and the credentials"
            raise DcgError(f"cannot form a request to {origin(url)}", fix) from None
        except (OSError, HTTPException) as error:
            if attempt == attempts:
                cause = f"cannot reach {origin(url)}: {getattr(error, 'reason', error)}"
                raise DcgError(cause, "check the address and the network") from None
        else:
            if response.status not in _WORTH_RETRYING or attempt == attempts:
                return response
            if response.retry_after and response.retry_after.isdecimal():
                pause = int(response.retry_after)
        time.sleep(min(pause, LONGEST_PAUSE_SECONDS))
    raise ValueError("attempts must be at least 1")


def _require_web_address(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or " " in url or not url.isprintable():
        raise DcgError("the address is not a valid URL", "write it as https://host:port/path")
    if parts.username:
        fix = "take `user:password@` out of it, and pass credentials in the environment"
        raise DcgError(f"the address of {origin(url)} holds credentials", fix)


def _exchange(
    method: str,
    url: str,
    body: bytes | None,
    headers: Mapping[str, str],
    timeout: float,
    tls: "SSLContext | None",
) -> Response:
    from urllib import request

    opener = request.OpenerDirector()
    opener.add_handler(request.ProxyHandler())
    opener.add_handler(request.HTTPHandler())
    if url.lower().startswith("https"):
        opener.add_handler(request.HTTPSHandler(context=tls))
    named = {"User-Agent": "dbt-contracts-gen", **headers}
    with opener.open(request.Request(url, body, named, method=method), timeout=timeout) as answer:
        return Response(answer.status, answer.read(MAX_FILE_BYTES), answer.headers["Retry-After"])


def fetch_document(url: str) -> bytes:
    """A file that a contract points at."""
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            data: bytes = response.read(MAX_FILE_BYTES + 1)
    except (OSError, HTTPException, ValueError) as error:
        fix = "check the address, or copy that file into the repository"
        raise DcgError(f"cannot fetch {url}: {error}", fix) from None
    check_size(len(data), url)
    return data
