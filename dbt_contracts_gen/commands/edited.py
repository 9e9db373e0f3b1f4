"""What a command that edits the project hands back."""

from msgspec import Struct

from dbt_contracts_gen.system.pending import FileChange


class Edited(Struct, frozen=True):
    changes: tuple[FileChange, ...]
    summary: str  # what was done, and what to do next
    notes: tuple[str, ...] = ()
    remarks: str = ""  # the warnings of generating, ready to print
    refused: bool = False  # the summary says why
