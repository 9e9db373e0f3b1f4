"""Quality checks, which both formats spell alike."""

import json
from decimal import Decimal

from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.table import TableBuilder, tier_named, typed_values
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.durations import is_unclear, parse_duration
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.types import NUMERIC_KINDS, DataType
from dbt_contracts_gen.rules.lint.quality_check_incomplete import QUALITY_CHECK_INCOMPLETE
from dbt_contracts_gen.yamlio.loading import as_number

_METRICS = {
    "nullValues": p.MetricName.NULL_VALUES,
    "missingValues": p.MetricName.MISSING_VALUES,
    "invalidValues": p.MetricName.INVALID_VALUES,
    "duplicateValues": p.MetricName.DUPLICATE_VALUES,
    "rowCount": p.MetricName.ROW_COUNT,
    # The rules of ODCS 3.0.
    "nullCheck": p.MetricName.NULL_VALUES,
    "nullCount": p.MetricName.NULL_VALUES,
    "validValues": p.MetricName.INVALID_VALUES,
    "duplicateCount": p.MetricName.DUPLICATE_VALUES,
}
# The key, whether it is a lower bound, and whether it is exclusive.
_ONE_SIDED = (
    ("mustBeGreaterThan", True, True),
    ("mustBeGreaterOrEqualTo", True, False),
    ("mustBeGreaterThanOrEqualTo", True, False),
    ("mustBeLessThan", False, True),
    ("mustBeLessOrEqualTo", False, False),
    ("mustBeLessThanOrEqualTo", False, False),
)
_ENGINES = {"soda": "soda", "sodacl": "soda", "sodacore": "soda"}
_ENGINES |= {"dbt": "dbt", "dbttest": "dbt", "dbttests": "dbt"}
_ARGUMENT_OF = {
    "validValues": "invalidValues",
    "pattern": "invalidValues",
    "missingValues": "missingValues",
}
_ARGUMENTS = frozenset({*_ARGUMENT_OF, "properties", "window", "windowColumn"})
_METRIC_KEYS = _ARGUMENTS | {"metric", "arguments"}
_TESTING_KEYS = _METRIC_KEYS.union(
    ("query", "mustBe", "mustNotBe", "mustBeBetween", "mustNotBeBetween"),
    (key for key, _, _ in _ONE_SIDED),
)
_ZERO = Decimal(0)
_NONE_AT_ALL = (p.Threshold(p.Interval(_ZERO, _ZERO)), p.Threshold(p.Interval(maximum=_ZERO)))


def read_quality(
    owner: ContractNode,
    table: TableBuilder,
    path: p.ColumnPath | None = None,
    type_: DataType | None = None,
) -> None:
    if owner.data.get("quality") is None:
        return
    single = isinstance(owner.data["quality"], dict)
    for check in [owner.child("quality")] if single else owner.listed("quality"):
        severity = check.text("severity")
        tier = tier_named(severity) if severity else None
        about = check.prose("id") or check.prose("name"), check.prose("description")
        for guarantee in _guarantees(check, table, path, type_):
            if isinstance(guarantee, p.Opaque) and engine_of(guarantee):
                whole = p.Promise(guarantee, tier or p.Tier.ERROR, None, *about, check.at)
                table.waiting.append((check, whole))
                _report_unread(check, _TESTING_KEYS, "put it in the `implementation`", table)
            else:
                table.promise(guarantee, check.at, tier, *about)


def engine_of(check: p.Opaque) -> str | None:
    """`soda` or `dbt`, for a check in a language that we read."""
    if not check.kind.endswith(" check"):
        return None
    return _ENGINES.get("".join(filter(str.isalpha, check.kind.removesuffix(" check").lower())))


def _report_unread(node: ContractNode, keys: frozenset[str], fix: str, table: TableBuilder) -> None:
    if not keys.isdisjoint(node.data):
        for key in (key for key in node.data if key in keys):
            table.unread(node, key, fix)


def foreign_check(check: ContractNode, path: p.ColumnPath | None = None) -> p.Guarantee:
    """A check in another engine's language."""
    body = check.data.get("implementation", check.data.get("specification", check.data))
    if check.prose("engine") == "dbt-contracts-gen":  # what `dcg export` had no other way to say
        note = check.child("implementation")
        kind, detail = note.text("kind") or "text", note.text("detail") or ""
        if path and kind == "multipleOf" and (divisor := as_number(detail)):
            return p.MultipleOf(path, divisor)
        return (
            p.UniqueItems(path) if path and kind == "uniqueItems" else p.Opaque(kind, detail, path)
        )
    text = body.strip() if isinstance(body, str) else json.dumps(body, sort_keys=True)
    return p.Opaque(f"{check.prose('engine') or check.prose('type') or 'custom'} check", text, path)


def _guarantees(
    check: ContractNode, table: TableBuilder, path: p.ColumnPath | None, type_: DataType | None
) -> list[p.Guarantee]:
    kind = (check.text("type") or "").lower()
    name = check.text("metric") or check.text("rule")
    query = check.text("query")
    if not (kind or name or query) and "implementation" in check.data:
        table.unread(check, "implementation", "add `type: custom`, and name its `engine`")
    if kind == "text" or not (kind or name or query):
        fix = "to have it tested, use `type: sql` with a `query`, or `library` with a `metric`"
        _report_unread(check, _TESTING_KEYS, fix, table)
        return [p.Opaque("text", check.prose("description") or "", path)]
    if query and kind in ("sql", ""):
        _report_unread(check, _METRIC_KEYS, "put it in the query, or in a check of its own", table)
        custom = (c for c in check.listed("customProperties") if c.prose("property") == "dialect")
        dialect = check.text("dialect") or next((entry.text("value") for entry in custom), None)
        thresholds = _thresholds(check, table)
        checks = [p.SqlCheck(query.strip(), limit, path, dialect) for limit in thresholds]
        return [*checks] or [p.Opaque("SQL check with no threshold", query.strip(), path)]
    if name in _METRICS and kind in ("library", ""):
        _report_arguments(check, _METRICS[name], path, table)
        thresholds = _thresholds(check, table, implied=name in ("nullCheck", "validValues"))
        metrics = [_metric(check, _METRICS[name], t, table, path, type_) for t in thresholds]
        return metrics or [p.Opaque("metric with no threshold", name, path)]
    if name:
        return [p.Opaque("unknown metric", json.dumps(check.data, sort_keys=True), path)]
    return [foreign_check(check, path)]


def _report_arguments(
    check: ContractNode, metric: p.MetricName, path: p.ColumnPath | None, table: TableBuilder
) -> None:
    if "query" in check.data:
        table.unread(check, "query", "give it a check of its own, with `type: sql`")
    if "arguments" in check.data:
        _report_unread(check, _ARGUMENTS, "move it under `arguments`", table)
    arguments = check.child("arguments") if "arguments" in check.data else check
    for key, owner in _ARGUMENT_OF.items():
        if key in arguments.data and _METRICS[owner] is not metric:
            table.unread(arguments, key, f"give it a check of its own, with `metric: {owner}`")
    if path and set(arguments.words("properties")) - {path[-1]}:
        table.unread(arguments, "properties", "move the check from the column to its table")


def _thresholds(
    check: ContractNode, table: TableBuilder, *, implied: bool = False
) -> list[p.Threshold]:
    """Every operator given. Both ends of `mustBeBetween` are inside."""
    found = []
    for key, outside in (("mustBe", False), ("mustNotBe", True)):
        if (number := _limit(check, key)) is not None:
            found.append(p.Threshold(p.Interval(number, number), outside))
    for key, is_lower, exclusive in _ONE_SIDED:
        if (number := _limit(check, key)) is not None:
            lower = p.Interval(minimum=number, exclusive_minimum=exclusive)
            upper = p.Interval(maximum=number, exclusive_maximum=exclusive)
            found.append(p.Threshold(lower if is_lower else upper))
    for key, outside in (("mustBeBetween", False), ("mustNotBeBetween", True)):
        if check.data.get(key) is not None:
            ends = [number for end in check.items(key) if (number := as_number(end)) is not None]
            if len(ends) != 2 or len(check.items(key)) != 2:
                raise check.error(key, "two numbers", f"write `{key}: [low, high]`")
            found.append(p.Threshold(p.Interval(min(ends), max(ends)), outside))
    if not found and not implied:
        fix = "add one, such as `mustBe: 0`"
        table.remark(QUALITY_CHECK_INCOMPLETE, "this check has no threshold", fix, check.at)
    return found or ([_NONE_AT_ALL[0]] if implied else [])


def _limit(check: ContractNode, key: str) -> Decimal | None:
    value = check.data.get(key)
    if isinstance(value, str) and value.endswith("%") and as_number(value[:-1]) is not None:
        return as_number(value[:-1])
    return check.number(key)


def _is_percent(check: ContractNode) -> bool:
    signs = (str(value).endswith("%") for key, value in check.data.items() if key[:4] == "must")
    return (check.text("unit") or "").lower() in ("percent", "percentage", "%") or any(signs)


def _metric(
    check: ContractNode,
    name: p.MetricName,
    threshold: p.Threshold,
    table: TableBuilder,
    path: p.ColumnPath | None,
    type_: DataType | None,
) -> p.Guarantee:
    arguments = check.child("arguments") if "arguments" in check.data else check
    named = arguments.words("properties") if path is None else ()
    columns = [table.require(column, arguments.place("properties")) for column in named]
    paths = (path,) if path else tuple((column.name,) for column in columns)
    type_ = columns[0].type if columns else type_
    if name is p.MetricName.ROW_COUNT:
        paths = ()
    elif not paths and name is p.MetricName.DUPLICATE_VALUES and path is None:
        paths = tuple((column.name,) for column in table.columns)
    elif len(paths) != 1 and name is not p.MetricName.DUPLICATE_VALUES:
        return p.Opaque("metric with no single column", name.value, path)
    values: tuple[p.Value, ...] = ()
    pattern = None
    if name is p.MetricName.MISSING_VALUES:
        listed = arguments.items("missingValues") or [""]
        if type_ and type_.kind in NUMERIC_KINDS:  # lists such as [null, "", -1] get copied about
            listed = [item for item in listed if as_number(item) is not None]
        values = typed_values(listed, type_, arguments.place("missingValues"))
    elif name is p.MetricName.INVALID_VALUES:
        values = typed_values(arguments.items("validValues"), type_, arguments.place("validValues"))
        pattern = arguments.text("pattern")
        if not values and not pattern:
            return p.Opaque("metric with nothing that is valid", name.value, path)
    window, window_column = arguments.text("window"), arguments.text("windowColumn")
    if window or window_column:
        if not (window and window_column and parse_duration(window)):
            fix = "write both, such as `window: 1d` and `windowColumn: loaded_at`"
            if window and is_unclear(window):
                cause = f"the window `{window}` could be months or minutes"
                raise DcgError(cause, "spell the unit out", arguments.place("window"))
            raise DcgError("a window needs a duration and a column", fix, arguments.at)
        window_column = table.require(window_column, arguments.place("windowColumn")).name
    duration = parse_duration(window) if window else None
    percent = _is_percent(check) and name is not p.MetricName.ROW_COUNT
    metric = p.Metric(name, threshold, paths, percent, values, pattern, duration, window_column)
    return _simplest(metric)


def _simplest(metric: p.Metric) -> p.Guarantee:
    """`nullValues` that must be 0 is `required` by another name, and so on."""
    if metric.threshold not in _NONE_AT_ALL or metric.window:
        return metric
    match metric.metric:
        case p.MetricName.NULL_VALUES:
            return p.NotNull(metric.columns[0])
        case p.MetricName.DUPLICATE_VALUES:
            return p.Unique(metric.columns)
        case p.MetricName.INVALID_VALUES if not metric.pattern:
            return p.AllowedValues(metric.columns[0], metric.values)
        case p.MetricName.INVALID_VALUES if metric.pattern and not metric.values:
            return p.Pattern(metric.columns[0], metric.pattern)
        case _:
            return metric
