"""The keys that each part of a contract may have, and a walk that finds the others."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.model.errors import closest
from dbt_contracts_gen.model.location import Step
from dbt_contracts_gen.yamlio.loading import WrittenInt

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
# A slip from one of those keys is an error. The keys below are known too, but a slip from them only
# warns, since files that have one have long passed `lint`.
_LINKS = "authoritativeDefinitions>link"
_NOTES = f"id description tags {_LINKS} customProperties>aside"
_MORE = {
    "dcs": "servers>*server",
    "info": "dataProduct outputPort",
    "level": "value element",
    "model": "physicalName physicalType",
    "field": "minItems maxItems multipleOf uniqueItems minProperties maxProperties enum>values",
    "quality": f"{_NOTES} validValues>values missingValues>values pattern properties window"
    " windowColumn mustBeBetween>values mustNotBeBetween>values",
    "arguments": "validValues>values missingValues>values",
    "odcs": f"{_LINKS} customProperties>custom description>about servers>server support>channel"
    " price>price team>member roles>role slaProperties>sla",
    "object": f"{_LINKS} customProperties>custom relationships>relationship",
    "property": f"{_LINKS} customProperties>custom relationships>relationship enum>values",
    "options": "distanceMetric embeddingModel embeddingModelVersion normalized",
    "about": f"usage purpose limitations {_LINKS} customProperties>aside",
    "channel": f"{_NOTES} channel url tool scope invitationUrl",
    "price": "id priceAmount priceCurrency priceUnit",
    "member": f"{_NOTES} username name role comment dateIn dateOut replacedByUsername"
    " members>member",
    "role": f"{_NOTES} role access firstLevelApprovers secondLevelApprovers",
    "sla": f"{_NOTES} property value valueExt unit element driver scheduler schedule",
    "relationship": "id type from to customProperties>aside",
    "link": "id url type description",
    "server": "customProperties>aside",
    # Entries of `customProperties`: where we read them, and where we do not.
    "custom": "id property value description vendor",
    "aside": "id property value description vendor",
}


def _table(words: str) -> dict[str, str]:
    return {key: inner for key, _, inner in (word.partition(">") for word in words.split())}


_NEAR = {kind: _table(words) for kind, words in _KINDS.items()}
KEYS = {kind: _NEAR.get(kind, {}) | _table(_MORE.get(kind, "")) for kind in _KINDS | _MORE}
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


class OddKey(Struct, frozen=True):
    """A key that its mapping has no use for, a custom property, or an odd item of a list."""

    kind: str  # of the mapping
    holder: Any
    path: tuple[Step, ...]
    key: str
    value: Any


def odd_keys(value: Any, kind: str, path: tuple[Step, ...] = ()) -> Iterator[OddKey]:
    if kind == "values":
        if isinstance(value, list) and WrittenInt in map(type, value):
            yield OddKey(kind, value, path, str(path[-1]), value)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from odd_keys(item, kind, (*path, index))
    elif isinstance(value, dict) and kind[0] == "*":
        for name, item in value.items():
            yield from odd_keys(item, kind[1:], (*path, name))
    elif isinstance(value, dict):
        if kind in ("custom", "aside"):
            if not isinstance(path[-1], int):  # a plain mapping, which the schema reports
                return
            yield OddKey(
                f"{kind} name", value, path, str(value.get("property")), value.get("value")
            )
        known = KEYS[kind]
        for key, item in value.items():
            inner = known.get(key)
            if inner:
                yield from odd_keys(item, inner, (*path, key))
            elif inner is None:
                yield OddKey(kind, value, (*path, key), key, item)


def kind_at(kind: str, path: tuple[Step, ...]) -> str:
    """The kind of the mapping at that path, from that of the root; empty if it has none."""
    for step in (step for step in path if isinstance(step, str)):
        kind = kind[1:] if kind[:1] == "*" else KEYS.get(kind, {}).get(step, "")
    return kind


def bare(key: str) -> str:
    return key.replace("_", "").replace("-", "").replace(" ", "").lower()


@lru_cache(maxsize=4096)
def near_miss(key: str, kind: str) -> str | None:
    """The key that this one is a slip away from."""
    known = _NEAR.get(kind, {})
    word = key.replace("_", "").replace("-", "").lower()
    if _SYNONYMS.get(word) in known:
        return _SYNONYMS[word]
    swapped = (one for one in known if len(one) > 2 and sorted(one.lower()) == sorted(word))
    near = next(swapped, None) or closest(word, known, cutoff=0.8)
    # `descriptionDe` is a key of the user's own, and no slip.
    return near if near and abs(len(near) - len(word)) < 2 + (len(near) > 12) else None
