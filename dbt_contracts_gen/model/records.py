"""One `replace` for both kinds of frozen record, structs and dataclasses."""

import dataclasses
from typing import TYPE_CHECKING, Any

from msgspec import Struct, structs

__all__ = ["replace"]

if TYPE_CHECKING:
    # mypy checks the fields of both kinds for this name, and for no other.
    from dataclasses import replace
else:

    def replace(record: Any, /, **changes: Any) -> Any:
        return (structs if isinstance(record, Struct) else dataclasses).replace(record, **changes)
