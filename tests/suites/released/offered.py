"""Print what the installed package offers to programs, one fact a line. Either release runs it."""

import inspect
from enum import Enum

import click

import dbt_contracts_gen
from dbt_contracts_gen.cli.main import cli


def of_command(command, path):
    context = click.Context(command)
    yield f"command {path}"
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    for place, argument in enumerate(arguments):
        yield f"{path}: argument {place} takes {argument.nargs}, required {argument.required}"
    for option in (p for p in command.params if isinstance(p, click.Option)):
        default = option.to_info_dict()["default"]
        shape = f"{option.nargs} {option.is_flag} {option.multiple} {default!r}"
        yield from (
            f"{path}: option {name} {shape}" for name in option.opts + option.secondary_opts
        )
    for parameter in command.params:
        for kind in getattr(parameter.type, "types", [parameter.type]):
            choices = getattr(kind, "choices", ())
            yield from (f"{path}: {parameter.opts[0]} takes {choice}" for choice in choices)
    required = sum(parameter.required for parameter in command.params)
    yield from (f"{path}: requires at most {most}" for most in range(required, 4))
    yield from (f"{path}: can do without {p.opts[0]}" for p in command.params if not p.required)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from of_command(command.get_command(context, name), f"{path} {name}")


def of_name(name):
    value = getattr(dbt_contracts_gen, name)
    yield f"name {name}"
    if inspect.isclass(value):
        fields = (f for kind in value.__mro__ for f in getattr(kind, "__annotations__", ()))
        yield from (f"{name}.{key}" for key in {*dir(value), *fields} if not key.startswith("_"))
        if issubclass(value, Enum):
            yield from (f"{name}.{member.name} = {member.value}" for member in value)
            return
    if name in ("Violation", "DcgError") or inspect.isfunction(value):
        for place, one in enumerate(inspect.signature(value).parameters.values()):
            where = "by name" if one.kind is one.KEYWORD_ONLY else place
            yield f"{name}({one.name}), {where}, default {one.default!r}"


print(*of_command(cli, "dcg"), sep="\n")
print(*(fact for name in dbt_contracts_gen.__all__ for fact in of_name(name)), sep="\n")
