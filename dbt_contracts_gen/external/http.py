"""Fetch a document that a contract points at. Only ever called when the user allowed it."""

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.readers.files import MAX_FILE_BYTES, check_size

TIMEOUT_SECONDS = 20


def fetch_document(url: str) -> bytes:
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
