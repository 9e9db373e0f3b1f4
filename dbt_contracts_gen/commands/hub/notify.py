"""`dcg hub notify`: send each notice once. The hub keeps the record, so any machine may run it."""

import secrets
import time
from collections.abc import Iterator, Mapping
from datetime import date

from dbt_contracts_gen.commands.hub.member import Member
from dbt_contracts_gen.health.alert_services import Destination, Undelivered
from dbt_contracts_gen.health.alerts import destinations_of
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.layout import NoticesFile
from dbt_contracts_gen.hub.notice_messages import WRITERS, takes
from dbt_contracts_gen.hub.notices import Notice, notices_due
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.git_remote import Files

CLAIM_SECONDS = 3600  # after which a run is taken to have died before it sent
Letters = Mapping[str, tuple[Destination, Notice]]  # by the key that the hub stores


def notify(member: Member, today: date) -> tuple[list[str], list[DcgError]]:
    """What was sent and what failed. One destination's fault does not silence the others."""
    contents, name = member.hub.contents, member.name
    if name not in contents.projects:
        raise DcgError(f"the hub has nothing from {name}", "run `dcg hub publish`")
    due = notices_due(contents, name, today, member.hub.settings.remind_days)
    if not due:
        return ["No subscriber is owed a notice."], []
    destinations, errors = destinations_of(member.project.settings.health, member.project.tree)
    letters = {
        f"{notice.key} to {destination.name}": (destination, notice)
        for destination, routes in destinations.items()
        for notice in due
        if any(takes(route, notice) for route in routes)
    }
    routed = {notice.key for _, notice in letters.values()}
    untold = (notice for notice in due if notice.key not in routed)
    lines = [f"warning: no route tells {n.subscriber.name} that {n.title}" for n in untold]
    record, sent = _Record(member), []
    claimed = record.claim(letters)
    try:
        for key in _delivered(claimed, errors, dry_run=member.dry_run):
            sent.append(key)
            destination, notice = claimed[key]
            verb = "would tell" if member.dry_run else "told"
            lines.append(f"{verb} {notice.subscriber.name} at {destination.name}: {notice.title}")
    finally:
        if claimed:
            record.settle(sent)
    return lines + ["Every notice was sent before."] * bool(letters and not claimed), errors


class _Record:
    """A notice is claimed before it is sent, so that two runs at once do not both send it."""

    def __init__(self, member: Member) -> None:
        self._member, self._run = member, secrets.token_hex(8)
        self._path = layout.notices_file(member.name)

    def claim(self, letters: Letters) -> Letters:
        claimed: list[str] = []

        def edit(contents: Contents) -> Files:
            known, now = self._read(contents), int(time.time())
            held = {
                key: (run, since)
                for key, (run, since) in known.sending.items()
                if run != self._run and now - since < CLAIM_SECONDS
            }
            claimed[:] = (key for key in letters if key not in held and key not in known.sent)
            sending = held | dict.fromkeys(claimed, (self._run, now))
            return self._file(NoticesFile(sent=known.sent, sending=sending)) if claimed else {}

        self._member.write(edit, "start to notify subscribers")
        return {key: letters[key] for key in claimed}

    def settle(self, sent: list[str]) -> None:
        def edit(contents: Contents) -> Files:
            known = self._read(contents)
            held = {key: claim for key, claim in known.sending.items() if claim[0] != self._run}
            return self._file(NoticesFile(sent=tuple(sorted({*known.sent, *sent})), sending=held))

        self._member.write(edit, "notify subscribers")

    def _read(self, contents: Contents) -> NoticesFile:
        return contents.decoded(self._path, NoticesFile) or NoticesFile()

    def _file(self, record: NoticesFile) -> Files:
        return {self._path: layout.encoded(record)}


def _delivered(letters: Letters, errors: list[DcgError], *, dry_run: bool) -> Iterator[str]:
    down: set[Destination] = set()
    used: set[Destination] = set()
    for key, (destination, notice) in letters.items():
        if destination in down:
            continue
        try:
            if not dry_run:
                time.sleep(destination.service.pause_seconds * (destination in used))
                used.add(destination)
                destination.post(WRITERS[destination.kind](notice))
        except Undelivered as error:
            errors.append(error)
            down.update([] if error.is_about_message else [destination])
        else:
            yield key
