"""Every run's results, in one SQLite file."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta, timezone
from pathlib import Path

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.runs import Measurement, Observation, Outcome, Run
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.yamlio.positions import located_errors

FORMAT = 1
LOCK_WAIT_SECONDS = 120
_APPLICATION_ID = int.from_bytes(b"dcgh", "big")
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}

# Times are microseconds since 1970 in UTC.
_TABLES = (
    """runs (
        run integer primary key, origin text not null, id text not null, ended_at integer,
        unique (origin, id))""",
    """observations (
        table_name text not null, at integer not null, run integer not null references runs,
        check_name text not null, outcome text not null, failures integer, detail text,
        primary key (table_name, at, run, check_name)) without rowid""",
    """measurements (
        table_name text not null, at integer not null, run integer not null references runs,
        row_count integer not null, null_counts text not null,
        primary key (table_name, at, run)) without rowid""",
    """incidents (
        id text primary key, table_name text not null, severity text not null, checks text not null,
        opened_at integer not null, resolved_at integer)""",
    """deliveries (
        incident text not null references incidents, destination text not null, event text not null,
        claimed_at integer not null, sent integer not null,
        primary key (incident, destination, event))""",
)


class History:
    """Use it in a `with` block. A scratch history starts as a copy of the file and is not kept."""

    def __init__(self, path: Path, *, scratch: bool = False) -> None:
        self.path = path
        self._scratch = scratch
        self._database: sqlite3.Connection | None = None

    def __enter__(self) -> "History":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if self._database:
            self._database.close()
        if isinstance(error, sqlite3.Error):
            fix = "check its permissions and the free space; if it is damaged, restore or move it"
            raise DcgError(f"cannot use the history: {error}", fix, self._place) from None

    @property
    def is_empty(self) -> bool:
        if self._database is None and not self.path.exists():
            return True
        return self.database.execute("select 1 from runs limit 1").fetchone() is None

    @property
    def database(self) -> sqlite3.Connection:
        if self._database is None:
            self._database = self._connect()
            if self._needs_tables():
                self._create_tables()
        return self._database

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Takes the write lock at once, so that two writers queue and neither fails."""
        self.database.execute("begin immediate")
        with self.database:
            yield self.database

    def record(self, run: Run) -> bool:
        """False if the run was there already."""
        ended = max((stamp(found.at) for found in run.observations), default=None)
        with self.transaction() as database:
            added = database.execute(
                "insert or ignore into runs values (null, ?, ?, ?)", (run.origin, run.id, ended)
            )
            if not added.rowcount:
                return False
            number = added.lastrowid
            database.executemany(
                "insert or replace into observations values (?, ?, ?, ?, ?, ?, ?)",
                (
                    (o.table, stamp(o.at), number, o.check, o.outcome.value, o.failures, o.detail)
                    for o in run.observations
                ),
            )
            database.executemany(
                "insert or replace into measurements values (?, ?, ?, ?, ?)",
                (
                    (m.table, stamp(m.at), number, m.rows, json.dumps(dict(m.nulls)))
                    for m in run.measurements
                ),
            )
        return True

    def newest(self, until: datetime) -> datetime | None:
        query = "select max(ended_at) from runs where ended_at <= ?"
        (found,) = self.database.execute(query, (stamp(until),)).fetchone()
        return None if found is None else moment(found)

    def runs(self, table: str, since: datetime, until: datetime) -> list[Run]:
        """What each run saw of one table, oldest first, without its measurements."""
        rows = self.database.execute(
            """select origin, id, at, check_name, outcome, failures, detail
            from observations join runs using (run)
            where table_name = ? and at between ? and ? order by at, run""",
            (table, stamp(since), stamp(until)),
        )
        seen: dict[tuple[str, str], list[Observation]] = {}
        moments: dict[int, datetime] = {}
        for origin, run_id, at, check, outcome, failures, detail in rows:
            when = moments.get(at) or moments.setdefault(at, moment(at))
            found = Observation(table, check, _OUTCOMES[outcome], when, failures, detail)
            seen.setdefault((origin, run_id), []).append(found)
        return [Run(run_id, origin, tuple(found)) for (origin, run_id), found in seen.items()]

    def measurements(self, table: str, since: datetime, until: datetime) -> list[Measurement]:
        rows = self.database.execute(
            """select at, row_count, null_counts from measurements
            where table_name = ? and at between ? and ? order by at, run""",
            (table, stamp(since), stamp(until)),
        )
        return [Measurement(table, moment(at), size, json.loads(nulls)) for at, size, nulls in rows]

    @property
    def _place(self) -> Location:
        return Location(str(self.path))

    def _connect(self) -> sqlite3.Connection:
        if not self._scratch:
            _make_ignored_folder(self.path.parent)
            return sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
        copy = sqlite3.connect("", isolation_level=None)
        if self.path.exists():
            with closing(sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS)) as original:
                original.execute("pragma schema_version")  # fails on a file that is no database
                original.backup(copy)
        return copy

    def _needs_tables(self) -> bool:
        application, version, size = self.database.execute(
            """select application_id, user_version, (select count(*) from sqlite_master)
            from pragma_application_id, pragma_user_version"""
        ).fetchone()
        if size and application != _APPLICATION_ID:
            raise DcgError("this database is not a dcg history", "name another file", self._place)
        if version > FORMAT:
            cause = f"the history has format {version}, and this release reads up to {FORMAT}"
            raise DcgError(cause, "upgrade dbt-contracts-gen", self._place)
        return not size

    def _create_tables(self) -> None:
        with self.transaction() as database:
            for table in _TABLES:
                database.execute(f"create table if not exists {table}")
            database.execute(f"pragma application_id = {_APPLICATION_ID}")
            database.execute(f"pragma user_version = {FORMAT}")


def stamp(at: datetime) -> int:
    return (at - _EPOCH) // timedelta(microseconds=1)


def moment(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=microseconds)


def _make_ignored_folder(folder: Path) -> None:
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("/.gitignore\n*.sqlite\n*.sqlite-journal\n", "utf-8")


def open_history(
    disk: Folder, settings: Settings, path: Path | None = None, *, scratch: bool = False
) -> History:
    """Only the command line and the environment may name a file outside the repository."""
    if named := path or os.environ.get("DCG_HISTORY"):
        return History(Path(named), scratch=scratch)
    configured = settings.health.history
    if not disk.holds(configured):
        with located_errors(disk):
            fix = "name such a file with --history or DCG_HISTORY"
            at = Location(SETTINGS_FILE, ("health", "history"))
            raise DcgError(f"{configured} lies outside the repository", fix, at)
    return History(disk.root / configured, scratch=scratch)
