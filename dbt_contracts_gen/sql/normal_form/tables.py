"""Forms for what is not one query: a table taken as it is, a seed, or a choice between variants."""

import csv
import io
from collections.abc import Mapping, Sequence
from functools import cache

from dbt_contracts_gen.model.types import DataType
from dbt_contracts_gen.sql.normal_form.columns import Column, Columns, Entry, Rest
from dbt_contracts_gen.sql.normal_form.rows import Form, closed_form
from dbt_contracts_gen.sql.normal_form.terms import Term

When = Mapping[str, bool]
ABSENT = Term("absent")  # a column's value in a variant that does not have it
Types = Mapping[str, DataType | None]


def listing(types: Types, *, is_whole: bool) -> Columns:
    """Only the names and types of these count. `table` gives them their values."""

    def typed(name: str) -> Term:
        return Term("typed", type=types.get(name))

    if is_whole:
        return Columns(Column(name, typed(name)) for name in types)
    return Columns([Rest(typed, tuple(types))])


def table(key: object, columns: Columns, identity: Term | None = None) -> Form:
    """A table that is equal only to itself, with the names and types that these columns have."""

    def value(name: object, like: Term | None) -> Term:
        return Term("column", data=(key, name), type=like.type if like else None)

    def entry(at: int, given: Entry) -> Entry:
        if isinstance(given, Column):
            is_first = given.name and columns.by_name[given.name][0] is given.value
            return given._replace(value=value(given.name if is_first else at, given.value))
        types = {name: given.find(name) for name in given.declared}
        return given._replace(find=lambda name: value(name, types.get(name)))

    entries = (entry(at, given) for at, given in enumerate(columns.entries))
    return closed_form(identity or Term("table", data=key), Columns(entries))


def seed_cells(text: str) -> tuple[list[str], list[list[str]]]:
    """The header and the rows. A file that is no table has no header."""
    try:
        lines = list(csv.reader(io.StringIO(text, newline="")))
    except csv.Error:
        return [], []
    # Under a header of one column, a blank line is a row.
    rows = [row or [""] for row in lines if row or len(lines[0]) == 1]
    is_table = rows and len({len(row) for row in rows}) == 1
    return (rows[0], rows[1:]) if is_table else ([], [])


def seed(
    names: Sequence[str], rows: list[list[str]], types: Mapping[str, str], config: Term
) -> Form:
    """A row is known by its number, so an edit to one column leaves the others as they were."""
    cells = ((types.get(name.lower()), [row[at] for row in rows]) for at, name in enumerate(names))
    columns = Columns(map(Column, names, (Term("cells", data=column) for column in cells)))
    return closed_form(Term("seed", (config,), len(rows)), columns)


def chosen(variants: Sequence[tuple[When, Form]]) -> Form:
    """One form for a model whose Jinja depends on the run."""
    whens, forms = [when for when, _ in variants], [form for _, form in variants]
    if len({form.whole for form in forms}) == 1:
        return forms[0]

    @cache
    def find(name: str) -> Term:
        found = (f.columns.unlisted if name == "*" else f.columns.find(name) for f in forms)
        return choice([(when, value or ABSENT) for when, value in zip(whens, found, strict=True)])

    layouts = {form.columns.whole.data for form in forms}
    if len(layouts) == 1 and not forms[0].columns.rests:
        across = zip(*(form.columns.listed for form in forms), strict=True)
        values = ([(w, c.value) for w, c in zip(whens, same, strict=True)] for same in across)
        pairs = zip(forms[0].columns.listed, values, strict=True)
        columns = Columns(first._replace(value=choice(options)) for first, options in pairs)
    else:
        names = dict.fromkeys(name for form in forms for name in form.columns.names)
        is_open = any(form.columns.is_open or "" in form.columns.by_name for form in forms)
        columns = Columns([*(Column(name, find(name)) for name in names), *[Rest(find)] * is_open])
    if len({form.rows.term for form in forms}) == 1:
        return Form(forms[0].rows, columns)
    rows = choice([(when, form.rows.term) for when, form in variants])
    return closed_form(Term("one of", (rows,), closed=1), columns)


def choice(options: Sequence[tuple[When, Term]]) -> Term:
    """A tree of the questions in alphabetical order, so the order of the `if`s does not count."""
    if len({value for _, value in options}) <= 1:
        return options[0][1] if options else ABSENT
    question = min(question for when, _ in options for question in when)
    yes, no = (
        choice(
            [
                ({q: answer for q, answer in when.items() if q != question}, value)
                for when, value in options
                if when.get(question, outcome) == outcome
            ]
        )
        for outcome in (True, False)
    )
    same_type = yes.type if yes.type == no.type else None
    return yes if yes == no else Term("if", (yes, no), question, type=same_type)
