"""Records that fastavro writes under one schema and reads under another bear our verdicts out."""

import io
import random
from collections import Counter

import fastavro

from dbt_contracts_gen.contracts.streams.avro_schema import parse_avro
from dbt_contracts_gen.topics.avro import avro_obstacles
from tests.support.avro_pairs import schema_pair

VALUES = {"null": None, "boolean": True, "bytes": b"b", "string": "s", "int": 1, "long": 2}
VALUES |= {"float": 0.5, "double": 0.25}


def random_value(type_, dice):
    match type_.kind:
        case "record":
            return {field.name: random_value(field.type, dice) for field in type_.fields}
        case "union":
            branch = dice.choice(type_.parts)
            return branch.full_name or branch.kind, random_value(branch, dice)
        case "array":
            return [random_value(type_.parts[0], dice) for _ in range(2)]
        case "map":
            return {key: random_value(type_.parts[0], dice) for key in "ab"}
        case "enum":
            return dice.choice(type_.symbols)
        case "fixed":
            return b"x" * type_.size
    return VALUES[type_.kind]


def all_are_read(reader, writer, count, dice):
    type_ = parse_avro(writer, "writer")
    reader, writer = fastavro.parse_schema(reader), fastavro.parse_schema(writer)
    for _ in range(count):
        fastavro.schemaless_writer(stream := io.BytesIO(), writer, random_value(type_, dice))
        try:
            fastavro.schemaless_reader(io.BytesIO(stream.getvalue()), writer, reader)
        except fastavro.read.SchemaResolutionError:
            return False
    return True


def test_a_pair_is_compatible_exactly_when_its_records_can_be_read():
    verdicts, wrong = Counter(), []
    for seed in range(3_000):
        old, new = schema_pair(seed)
        for reader, writer in ((new, old), (old, new)):
            ours = not avro_obstacles(parse_avro(reader, "reader"), parse_avro(writer, "writer"))
            verdicts[ours] += 1
            if all_are_read(reader, writer, 20 if ours else 2_000, random.Random(seed)) != ours:
                wrong.append((seed, ours))
    assert wrong == []
    assert min(verdicts.values()) > 2_000
