"""Keys that are one slip away from a key that matters, and so silently do nothing."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import closest
from dbt_contracts_gen.model.location import Step

_LIMITS = (
    "minLength maxLength format pattern minimum maximum exclusiveMinimum exclusiveMaximum"
    " precision scale enum"
)
_ELEMENT = (
    "id name physicalName physicalType logicalType description businessName tags deprecated"
    " synonyms authoritativeDefinitions customProperties quality relationships properties>property"
)
# The keys of each kind of mapping. `key>kind` holds one of that kind or a list of them;
# `key>*kind` holds a mapping of them by name.
_KINDS = {
    "dcs": "dataContractSpecification id info>info servers terms>terms models>*model"
    " definitions>*field servicelevels>levels links tags quality examples schema config>config"
    " domain",
    "info": "title version status description owner contact>contact links domain",
    "contact": "name url email",
    "terms": "description usage limitations policies billing noticePeriod",
    "levels": "availability>level retention>level latency>level freshness>level frequency>level"
    " support>level backup>level",
    "level": "description percentage period unlimited timestampField threshold type interval cron"
    " sourceTimestampField processedTimestampField time responseTime recoveryTime recoveryPoint",
    "model": "description type title fields>*field primaryKey quality>quality examples"
    " additionalFields config>config namespace tags links $ref",
    "field": f"{_LIMITS} description title type required fields>*field items>field keys>field"
    " values>field primary primaryKey references unique example examples pii classification tags"
    " links $ref quality>quality lineage config>config name domain deprecated",
    "config": "dbt avroType avroLogicalType avroNamespace bigqueryType snowflakeType redshiftType"
    " sqlserverType databricksType glueType postgresType duckdbType trinoType clickhouseType"
    " athenaType sparkType fabricType oracleType mysqlType jsonType physicalType",
    "quality": "id name type description query dialect metric rule arguments>arguments engine unit"
    " severity implementation specification dimension method schedule scheduler businessImpact"
    " tags customProperties authoritativeDefinitions validValues mustBe mustNotBe mustBeBetween"
    " mustNotBeBetween mustBeGreaterThan mustBeGreaterOrEqualTo mustBeGreaterThanOrEqualTo"
    " mustBeLessThan mustBeLessOrEqualTo mustBeLessThanOrEqualTo",
    "arguments": "validValues missingValues pattern properties window windowColumn",
    "odcs": "apiVersion kind id name version status tenant tags servers dataProduct description"
    " domain context schema>object support price team roles slaDefaultElement slaProperties"
    " authoritativeDefinitions customProperties contractCreatedTs",
    "object": f"{_ELEMENT} quality>quality dataGranularityDescription context",
    "property": f"{_ELEMENT} quality>quality primaryKey primaryKeyPosition required unique enum"
    " logicalTypeOptions>options partitioned partitionKeyPosition classification encryptedName"
    " transformSourceObjects transformLogic transformDescription examples criticalDataElement"
    " semanticType items>property map>map isNullable isUnique",
    "map": "key>property value>property",
    "options": f"{_LIMITS} multipleOf timezone defaultTimezone required minItems maxItems"
    " uniqueItems minProperties maxProperties dimensions elementType",
}
_KEYS = {
    kind: {key: inner for key, _, inner in (word.partition(">") for word in words.split())}
    for kind, words in _KINDS.items()
}
# Not slips of the finger, but other tools' words for the same thing.
_SYNONYMS = {
    "nullable": "required",
    "notnull": "required",
    "columns": "fields",
    "min": "minimum",
    "max": "maximum",
    "regex": "pattern",
    "datatype": "type",
    "pk": "primaryKey",
    "ref": "$ref",
}

Miss = tuple[tuple[Step, ...], str]


def near_misses(contract: Contract) -> Iterator[Miss]:
    """The path of each such key, and the key that was meant."""
    return _walk(contract.document, "dcs" if contract.standard is Standard.DCS else "odcs", ())


def _walk(value: Any, kind: str, path: tuple[Step, ...]) -> Iterator[Miss]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _walk(item, kind, (*path, index))
    elif isinstance(value, dict) and kind[0] == "*":
        for name, item in value.items():
            yield from _walk(item, kind[1:], (*path, name))
    elif isinstance(value, dict):
        for key, item in value.items():
            inner = _KEYS[kind].get(key)
            if inner:
                yield from _walk(item, inner, (*path, key))
            elif inner is None and (meant := _meant(key, kind)) and meant not in value:
                yield (*path, key), meant


@lru_cache(maxsize=4096)
def _meant(key: str, kind: str) -> str | None:
    known = _KEYS[kind]
    bare = key.replace("_", "").replace("-", "").lower()
    if _SYNONYMS.get(bare) in known:
        return _SYNONYMS[bare]
    swapped = (word for word in known if len(word) > 2 and sorted(word.lower()) == sorted(bare))
    near = next(swapped, None) or closest(bare, known, cutoff=0.8)
    # `descriptionDe` is a key of the user's own, and no slip.
    return near if near and abs(len(near) - len(bare)) < 2 + (len(near) > 12) else None
