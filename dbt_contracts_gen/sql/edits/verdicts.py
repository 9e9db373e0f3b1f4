"""The answer for one guarded model: the same, broken, other rows, other values, or unread."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial
from itertools import islice

from dbt_contracts_gen.model.graph import Graph, Node
from dbt_contracts_gen.sql.answers import UNLISTED, Break, Cause, Crossed, Place, Unread, Verdict
from dbt_contracts_gen.sql.edits.causes import Tracer
from dbt_contracts_gen.sql.edits.comparison import BASE, HEAD, Comparison, Difference
from dbt_contracts_gen.sql.edits.formulas import is_recomputed
from dbt_contracts_gen.sql.edits.pieces import Edit, EditedModel
from dbt_contracts_gen.sql.edits.shape import Misfit, may_add_columns, misfits
from dbt_contracts_gen.sql.jinja.unknowns import digest
from dbt_contracts_gen.sql.models import Query, find_promised
from dbt_contracts_gen.sql.normal_form.columns import Columns
from dbt_contracts_gen.sql.normal_form.scope import Crossing, Fault
from dbt_contracts_gen.sql.normal_form.tables import ABSENT
from dbt_contracts_gen.sql.normal_form.terms import Term
from dbt_contracts_gen.sql.words import python_tree, tokens

_MOST_GUESSES = 3
_MISFITS = {
    "lacks": "the query does not give it",
    "adds": UNLISTED,
    "repeats": "the query gives it twice",
    "type": "the query gives {found}, and the contract says {promised}",
}
_FAULTS = {
    "missing": "{model} reads a column {name}, which is not there",
    "ambiguous": "{model} reads a column {name}, which two of its tables have",
    "ungrouped": "{model} selects {name}, and neither groups by it nor aggregates it",
    "misplaced": "{model} has {name} in `where`",
    "twice": "{model} has two CTEs named {name}",
    "no table": "{model} reads {name}, which is no longer one of its CTEs",
    "widths": "{model} has a union whose branches have {name} columns",
}
_NAMELESS = "the query gives a column that has no name"
_TOO_DEEP = "the models behind it go too deep"
_NEW_STAR = "a `*` now takes the columns of a table that nobody has listed"


class Judge:
    def __init__(self, base: Graph, head: Graph, *, same_target: bool = True) -> None:
        self.comparison = Comparison(base, head, same_target=same_target)
        self._edited = cache(self._edited_model)
        self._tracer = cache(lambda keys: Tracer(self._edits(keys)))
        self._digest = cache(self._digest_of)

    def differing(self) -> list[str]:
        """The names of the edited nodes that something may have to be said about."""
        comparison = self.comparison
        keys = [
            key
            for key in sorted(comparison.touched)
            if comparison.difference(key) or self._crossings(key)
        ]
        return sorted({node.name for key in keys for node in comparison.pairs[key] if node})

    def verdict(self, key: str) -> Verdict:
        """`key` is the model's id on the base branch."""
        try:
            return self._verdict(key)
        except RecursionError:
            node = next(filter(None, self.comparison.pairs[key]))
            return Verdict(unread=(Unread(node.label, _TOO_DEEP, Place(node.file or "")),))

    def _verdict(self, key: str) -> Verdict:
        found = self.comparison.difference(key)
        if not (found and found.before and found.after):
            return Verdict()
        models, before, after = self.comparison.models, found.before, found.after
        was = models[BASE].declared(before.node, is_whole=True)
        now = models[HEAD].declared(after.node, is_whole=True)
        edits = digest(" ".join(map(self._digest, sorted(found.upstream))))
        if breaks := tuple(self._failures(found)):
            return Verdict(breaks, edits=edits)
        breaks = tuple(self._misfits(found, before, after, was, now))
        broken = {one.column for one in breaks}
        names = [name for name in now.names if was.has(name) and name not in broken]
        rows, values, blind = self._differences(found, before, after, names)
        for name in list(values):  # a contract's own finding tells of a new type
            if _only_retyped(name, before, after, was, now):
                del values[name]
        unread = [self._unread(one) for one in sorted(blind | found.troubled)]
        if not (breaks or unread) and may_add_columns(before, after, now):
            unread.append(Unread(after.node.label, _NEW_STAR, self._guess(found)[0].place))
        return Verdict(breaks, rows, values, tuple(unread), edits)

    def unfit(self, key: str) -> Iterator[Break]:
        """Where a model that is new does not fit its own contract. `key` is its id in the head."""
        found = self.comparison.difference(key)
        if not (found and found.after) or found.before:
            return
        models = self.comparison.models[HEAD]
        promised = models.declared(found.after.node, is_whole=True)
        wrong = list(misfits(found.after, promised, models.semantics))
        # A query that gives none of its columns is a placeholder.
        if sum(misfit.kind == "lacks" for misfit in wrong) < len(promised.names):
            for misfit in (misfit for misfit in wrong if misfit.column):
                yield Break(misfit.column, _MISFITS[misfit.kind].format(**misfit._asdict()), ())

    def crossed(self, keys: Collection[str]) -> Iterator[tuple[Node, Crossed]]:
        """The unions that an edit has crossed or put right, in these models or upstream of them."""
        comparison = self.comparison
        for key, found in list(comparison.edited.items()):
            crossings = self._crossings(key)
            if found.after and crossings and not {key, *comparison.below({key})}.isdisjoint(keys):
                edited = self._edited(key)
                for (first, other, item), is_mended in crossings:
                    names = " ".join(other)
                    place = edited.place_of(names * is_mended, names * (not is_mended), item)
                    yield found.after.node, Crossed(first, other, place, is_mended)

    def _crossings(self, key: str) -> list[tuple[Crossing, bool]]:
        found = self.comparison.edited.get(key)
        both = (found.before, found.after) if found else (None, None)
        was, now = ({one[:2]: one for one in query.crossings} if query else {} for query in both)
        # Where values move with it, the findings on those values tell of the mending.
        gone = () if key in self.comparison.differences else (k for k in was if k not in now)
        return [*((now[k], False) for k in now if k not in was), *((was[k], True) for k in gone)]

    def _differences(
        self, found: Difference, before: Query, after: Query, names: list[str]
    ) -> tuple[tuple[Cause, ...], dict[str, tuple[Cause, ...]], set[str]]:
        tracer, blind = self._tracer(found.upstream), set[str]()

        def causes(old: Term, new: Term) -> tuple[Cause, ...]:
            unread = (old.unread | new.unread) & self.comparison.differences.keys()
            blind.update(map(str, unread))
            edits = tracer.causes(old, new)
            # For the rows, a join or a filter says more than a column that it reads.
            last = ("model", "column") if old.op == "rows" else ("model",)
            traced = _causes(sorted(edits, key=lambda edit: edit.piece.kind in last))
            return traced or (() if unread else self._guess(found))

        old_rows, new_rows = before.table.rows.term, after.table.rows.term
        rows, values = causes(old_rows, new_rows) if old_rows != new_rows else (), {}
        for name in names:
            old, new = (find_promised(q.table.columns, name) or ABSENT for q in (before, after))
            if old != new and old_rows == new_rows:
                values[name] = causes(old, new)
            elif old.formula != new.formula:  # every value may differ, and this one on its own
                edits = tracer.causes(old, new, whatever_the_rows=True)
                items = [edit for edit in edits if edit.piece.kind == "column"]
                values[name] = _causes(edit for edit in items if edit.old and edit.new)
                if not (values[name] or old.unread or new.unread) and is_recomputed(old, new):
                    values[name] = _causes(items) or self._guess(found)
        return rows, {name: some for name, some in values.items() if some}, blind

    def _failures(self, found: Difference) -> Iterator[Break]:
        """A query that cannot run, here or upstream."""
        for key in sorted(found.troubled):
            failing = self.comparison.differences[key]
            for fault in failing.faults:
                label = "it" if failing is found else f"{self._edited(key).label}, upstream,"
                problem = _FAULTS[fault.kind].format(model=label, name=fault.name)
                yield Break(None, problem, self._of_fault(fault, failing))

    def _of_fault(self, fault: Fault, found: Difference) -> tuple[Cause, ...]:
        name = fault.name.rpartition(".")[2]
        if fault.kind == "widths":
            return self._naming(found, lambda e: e.piece.kind == "column" and not (e.old and e.new))
        if fault.kind in ("ambiguous", "ungrouped"):
            return self._naming(found, lambda edit: _gives(edit, name))
        return self._naming(
            found, lambda e: _takes_away(e, name), lambda e: _starts_reading(e, name)
        )

    def _misfits(
        self, found: Difference, before: Query, after: Query, was: Columns, now: Columns
    ) -> Iterator[Break]:
        against = partial(misfits, semantics=self.comparison.models[HEAD].semantics)
        earlier, unedited = list(against(before, was)), set(against(before, now))
        known = {misfit[:2] for misfit in earlier}
        wrong = [misfit for misfit in against(after, now) if misfit[:2] not in known]
        added = {self._of_misfit(m, found): m for m in wrong if m.kind == "adds" and m.column}
        for misfit in sorted(wrong, key=lambda misfit: misfit.kind == "adds"):
            problem = _MISFITS[misfit.kind].format(**misfit._asdict())
            if misfit in unedited:
                if not earlier:  # a query that never fitted is a placeholder
                    yield Break(misfit.column, problem, (), is_of_contract=True)
                continue
            causes = self._of_misfit(misfit, found)
            if misfit.kind == "lacks" and causes in added and causes[0].old and causes[0].new:
                problem = f"the query gives {added.pop(causes).column} in its place"
                wrong = [
                    one
                    for one in wrong
                    if one.kind != "adds" or self._of_misfit(one, found) != causes
                ]
            if misfit in wrong:
                yield Break(misfit.column or None, problem if misfit.column else _NAMELESS, causes)

    def _of_misfit(self, misfit: Misfit, found: Difference) -> tuple[Cause, ...]:
        test = _takes_away if misfit.kind == "lacks" else _gives
        return self._naming(found, lambda edit: test(edit, misfit.column))

    def _naming(self, found: Difference, *tests: Callable[[Edit], bool]) -> tuple[Cause, ...]:
        edits = self._edits(found.upstream)
        named = (edit.cause for test in tests for edit in edits if test(edit))
        return tuple(islice(named, 1)) or self._guess(found)

    def _guess(self, found: Difference) -> tuple[Cause, ...]:
        """The nearest edits, where no one piece can be told to be the cause."""
        nearest = [self._edited(key) for key in self._in_order(found.upstream)][::-1]
        edited = next((model for model in nearest if model.edits), nearest[0])
        whole = Cause(edited.label, "the query", None, None, edited.place)
        return _causes(edited.edits[:_MOST_GUESSES]) or (whole,)

    def _unread(self, key: str) -> Unread:
        found = self.comparison.differences[key]
        problems = (query.problem for query in (found.after, found.before) if query)
        reason = next(filter(None, (*problems, found.doubt)), "")
        if found.after and not (found.after.problem or found.doubt):
            reason = f"on the base branch {reason}"
        return Unread(self._edited(key).label, reason, self._guess(found)[0].place)

    def _edits(self, keys: frozenset[str]) -> list[Edit]:
        return [edit for key in self._in_order(keys) for edit in self._edited(key).edits]

    def _in_order(self, keys: frozenset[str]) -> list[str]:
        return [key for key in self.comparison.differences if key in keys]

    def _edited_model(self, key: str) -> EditedModel:
        comparison = self.comparison
        dialect = comparison.models[HEAD].renderer.dialect
        found = comparison.differences.get(key) or comparison.edited[key]
        return EditedModel(found, comparison.graphs, dialect)

    def _digest_of(self, key: str) -> str:
        """Of words and not of terms, so that it outlives a rebase and an upgrade of this tool."""
        found, edited = self.comparison.differences[key], self._edited(key)
        nodes = [query.node for query in (found.before, found.after) if query]
        stored = [
            node.storage.partition("checksum")[0] if edited.lines else node.storage
            for node in nodes
        ]
        stored += (python_tree(node.code) for node in nodes if not node.is_sql)  # indents count
        old = tokens("\n".join(dict.fromkeys(line.old for line in edited.lines)))
        new = tokens("\n".join(line.new for line in edited.lines))
        return digest(repr((edited.label, old, new, stored)))


def _only_retyped(name: str, before: Query, after: Query, was: Columns, now: Columns) -> bool:
    types = [side.by_name[name][0].type for side in (was, now)]
    values = (find_promised(query.result.columns, name) or ABSENT for query in (before, after))
    inside = {value.args[0] if value.op == "cast" else value for value in values}
    return types[0] != types[1] and len(inside) == 1


def _causes(edits: Iterable[Edit]) -> tuple[Cause, ...]:
    return tuple(dict.fromkeys(edit.cause for edit in edits))


def _takes_away(edit: Edit, name: str) -> bool:
    old, new = edit.old, edit.new
    return bool(
        old and old.kind == "column" and old.label == name and not (new and new.label == name)
    )


def _gives(edit: Edit, name: str) -> bool:
    return bool(edit.new and edit.new.kind == "column" and edit.new.label == name)


def _starts_reading(edit: Edit, name: str) -> bool:
    return bool(edit.new and name.lower() in tokens(edit.new.text))
