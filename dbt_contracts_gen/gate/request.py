"""What a check is asked to compare."""

from datetime import date
from pathlib import Path

from msgspec import Struct


class CheckRequest(Struct, frozen=True):
    today: date
    project_dir: Path | None = None
    base: str | None = None
    base_manifest: Path | None = None
    head_manifest: Path | None = None
    contracts_only: bool = False
    warn_only: bool = False
    full_parse: bool = False
    examples: bool = False
    every_waiver: bool = False  # report the spent ones of the base branch too
    target: str | None = None
    variables: str | None = None
    allow_remote_refs: bool = False
    cached_hub: bool = False
