"""The `dcg` entry point: finds commands, and turns errors into exit codes."""

import gc
import os
import sys
from importlib import import_module

import click

from dbt_contracts_gen.version import __version__

SECTIONS = {
    "Write": ("init", "adopt", "sync", "import", "lint", "generate", "schema", "eject"),
    "Gate": ("check", "diff", "impact", "approve", "waive", "explain", "changelog"),
    "Govern": ("audit", "baseline", "codeowners"),
    "Evolve": ("migrate", "verify", "promote", "retire", "status"),
    "Operate": ("health", "history", "catalog", "test", "export"),
    "Produce": ("validate", "registry"),
    "Share": ("hub",),
}
COULD_NOT_RUN = 2
_COMMANDS_FOLDER = os.path.join(os.path.dirname(__file__), "commands")


class Commands(click.Group):
    """Loads `command` from the module of the same name, and only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        files = os.listdir(_COMMANDS_FOLDER)
        return sorted(file[:-3] for file in files if file.endswith(".py") and file[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"dbt_contracts_gen.cli.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        placed = {name for names in SECTIONS.values() for name in names}
        others = tuple(name for name in self.list_commands(ctx) if name not in placed)
        for title, names in (SECTIONS | {"Other": others}).items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            rows = [(name, found.get_short_help_str(66)) for name, found in commands if found]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except (KeyboardInterrupt, click.Abort):
            click.echo("interrupted", err=True)
            ctx.exit(130)
        except Exception as error:
            # Python's own exit code for a crash is 1, which would read as "blocked".
            if os.environ.get("DCG_DEBUG") and not _is_expected(error):
                raise
            click.echo(_explain(error), err=True)
            ctx.exit(COULD_NOT_RUN)


def _is_expected(error: Exception) -> bool:
    from dbt_contracts_gen.model.errors import DcgError

    return isinstance(error, DcgError)


def _explain(error: Exception) -> str:
    if _is_expected(error):
        return str(error)
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        fix = "check the path, its permissions and the free space"
        return f"{place}error: {error.strerror or error}\n  help: {fix}"
    fix = "this is a fault in dcg; run again with DCG_DEBUG=1 and report the traceback"
    return f"error: unexpected {type(error).__name__}: {error}\n  help: {fix}"


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="dbt-contracts-gen")
def cli() -> None:
    """Turn data contracts into enforced dbt models, and block breaking changes.

    Exit codes: 0 is a pass, 1 a blocking finding, 2 "could not run or decide".
    """


def main() -> None:
    # We build millions of small objects and almost no cycles, so collecting often only costs time.
    gc.set_threshold(200_000, 50, 100)
    for stream in (sys.stdout, sys.stderr):
        # A console with a legacy code page must not turn a result into a crash.
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    cli()
