"""The warehouse that tests/warehouse runs on: DuckDB, or the Postgres that its suite started."""

import os
import uuid

from tests.support.projects import artifact, make_project, query

POSTGRES_PORT = os.environ.get("DCG_TEST_POSTGRES_PORT")
ADAPTER = "postgres" if POSTGRES_PORT else "duckdb"


def _postgres(database, sql):
    import psycopg2

    connection = psycopg2.connect(
        host="127.0.0.1", port=POSTGRES_PORT, user="postgres", dbname=database
    )
    connection.autocommit = True
    try:
        cursor = connection.cursor()
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description else []
    finally:
        connection.close()


def warehouse_project(root, files=None):
    """A project with a database of its own, whose default schema is `main`."""
    make_project(root, files)
    if POSTGRES_PORT:
        database = f"test_{uuid.uuid4().hex[:12]}"
        _postgres("postgres", f"create database {database}")
        _postgres(database, "create schema main")
        (root / "database").write_text(database)
        output = (
            f"{{type: postgres, host: 127.0.0.1, port: {POSTGRES_PORT}, user: postgres,"
            f" password: '', dbname: {database}, schema: main, threads: 1}}"
        )
        (root / "profiles.yml").write_text(f"shop:\n  target: dev\n  outputs:\n    dev: {output}\n")
    return root


def sql(root, statement):
    if POSTGRES_PORT:
        return _postgres((root / "database").read_text(), statement)
    return query(root, statement)


def results(root):
    """The last run's results by model or test name."""
    found = artifact(root, "run_results")["results"]
    return {result["unique_id"].split(".")[2]: result for result in found}
