import json
import random
from collections import Counter
from copy import deepcopy

import jsonschema_rs
import pytest

from dbt_contracts_gen.contracts.streams.avro_schema import parse_avro
from dbt_contracts_gen.topics.avro import avro_obstacles
from dbt_contracts_gen.topics.json_schema import json_obstacles
from tests.support.avro_pairs import schema_pair
from tests.support.servers import apache_reads


def test_avro_verdicts_agree_with_apache_avro_on_random_pairs():
    verdicts = Counter()
    for seed in range(3_000):
        old, new = schema_pair(seed)
        for reader, writer in ((new, old), (old, new)):
            ours = not avro_obstacles(parse_avro(reader, "r"), parse_avro(writer, "w"))
            assert ours == apache_reads(reader, writer), json.dumps([seed, reader, writer])
            verdicts[ours] += 1
    assert min(verdicts[True], verdicts[False]) > 2_000


def closed(**properties):
    return {"type": "object", "properties": properties, "additionalProperties": False}


TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
TREE = {"type": "object", "properties": {"size": WHOLE, "left": {"$ref": "#"}}}


@pytest.mark.parametrize(
    ("wider", "narrower"),
    [
        (closed(a=TEXT, b=TEXT), closed(a=TEXT)),
        ({"properties": {"a": TEXT}}, {"properties": {"a": TEXT, "b": TEXT}}),
        (closed(a=TEXT), closed(a=TEXT) | {"required": ["a"]}),
        ({"type": "number"}, WHOLE),
        ({"type": ["string", "null"]}, TEXT),
        ({"oneOf": [{"type": "null"}, TEXT]}, TEXT),
        ({"enum": ["a", "b"]}, {"const": "a"}),
        (WHOLE | {"minimum": 0}, WHOLE | {"exclusiveMinimum": 0}),
        (TEXT | {"maxLength": 9}, TEXT | {"maxLength": 3}),
        (TEXT, TEXT | {"pattern": "^a"}),
        ({"multipleOf": 0.1}, {"multipleOf": 0.3}),
        ({"type": "array", "items": {"type": "number"}}, {"type": "array", "items": WHOLE}),
        (TREE, TREE | {"required": ["size"]}),
    ],
)
def test_a_wider_json_schema_reads_a_narrower_one_and_not_the_reverse(wider, narrower):
    assert json_obstacles(wider, narrower) == []
    assert json_obstacles(narrower, wider)
    assert json_obstacles(wider, wider) == json_obstacles(narrower, narrower) == []


def random_json_schema(dice, depth=1):
    options = [
        {"type": dice.sample(["string", "integer", "number", "null"], dice.randint(1, 2))},
        {"type": "number", dice.choice(["minimum", "exclusiveMaximum"]): dice.randint(0, 2)},
        {"type": "string", dice.choice(["minLength", "maxLength"]): dice.randint(0, 2)},
        {"enum": dice.sample(["", "ab", 1, None], 2)},
        {"anyOf": [{"type": "null"}, {"type": dice.choice(["integer", "string"])}]},
    ]
    if not depth:
        return dice.choice(options)
    return {
        "type": "object",
        "properties": {name: random_json_schema(dice, 0) for name in dice.sample("abc", 2)},
        "required": dice.sample("abc", dice.randint(0, 1)),
        "additionalProperties": dice.random() < 0.5,
    }


def test_a_compatible_json_schema_accepts_every_record_that_the_writer_does():
    values, compatible, records = [None, "", "ab", "abc", -1, 0, 1, 1.5, 2, True], 0, 0
    for seed in range(1_500):
        dice = random.Random(seed)
        writer, other = random_json_schema(dice), random_json_schema(dice)
        reader, key = deepcopy(writer), dice.choice(list(writer))
        reader[key] = writer[key] | other[key] if key == "properties" else other[key]
        if json_obstacles(reader, writer):
            continue
        compatible += 1
        writes, reads = (jsonschema_rs.validator_for(side).is_valid for side in (writer, reader))
        for _ in range(40):
            record = {name: dice.choice(values) for name in dice.sample("abc", dice.randint(0, 3))}
            records += writes(record)
            assert reads(record) or not writes(record), (reader, writer, record)
    assert compatible > 500
    assert records > 3_000
