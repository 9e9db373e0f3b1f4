"""Seeded random pairs of Avro schemas: one schema, and the same after a few edits."""

import random
from copy import deepcopy
from itertools import count

PRIMITIVES = ["boolean", "int", "long", "float", "double", "bytes", "string"]
DEFAULTS = {"null": None, "boolean": True, "bytes": "", "string": "x", "array": [], "map": {}}
DEFAULTS |= dict.fromkeys(("int", "long"), 0) | dict.fromkeys(("float", "double"), 0.5)


def kind_of(schema):
    return schema["type"] if isinstance(schema, dict) else schema


def schema_pair(seed):
    maker = _Maker(random.Random(seed))
    old = maker.record(2)
    if maker.dice.random() < 0.15:
        old["fields"].append({"name": "next", "type": ["null", "shop.Link"], "default": None})
        old["name"] = "Link"
    new = deepcopy(old)
    for _ in range(maker.dice.randint(1, 3)):
        maker.edit(new)
    return old, new


class _Maker:
    def __init__(self, dice):
        self.dice = dice
        self.numbers = count()

    def named(self, kind, **rest):
        return {"type": kind, "name": f"T{next(self.numbers)}", "namespace": "shop", **rest}

    def record(self, depth):
        fields = [self.field(depth) for _ in range(self.dice.randint(1, 3))]
        return self.named("record", fields=fields)

    def field(self, depth):
        field = {"name": f"f{next(self.numbers)}", "type": self.type(depth)}
        return self.with_default(field) if self.dice.random() < 0.5 else field

    def with_default(self, field):
        first = field["type"][0] if isinstance(field["type"], list) else field["type"]
        if kind_of(first) in DEFAULTS:
            field["default"] = DEFAULTS[kind_of(first)]
        return field

    def type(self, depth, unions=True):
        kinds = ["plain"] * 3 + ["enum", "fixed"] + ["array", "map", "record"] * (depth > 0)
        match self.dice.choice(kinds + ["union"] * 2 * unions):
            case "enum":
                default = {"default": "A"} if self.dice.random() < 0.3 else {}
                return self.named("enum", symbols=list("ABC"), **default)
            case "fixed":
                return self.named("fixed", size=self.dice.randint(1, 2))
            case "array":
                return {"type": "array", "items": self.type(depth - 1)}
            case "map":
                return {"type": "map", "values": self.type(depth - 1)}
            case "record":
                return self.record(depth - 1)
            case "union":
                parts = ["null", self.type(depth, False), self.type(depth, False)]
                return list(
                    {kind_of(part): part for part in parts[self.dice.randint(0, 1) :]}.values()
                )
        return self.dice.choice(PRIMITIVES)

    def edit(self, schema):
        target = self.dice.choice([part for part in _parts(schema) if part["type"] != "map"])
        roll = self.dice.random()
        if target["type"] == "array":
            target["items"] = self.changed(target["items"])
        elif roll < 0.08 and target["name"] != "Link":
            if self.dice.random() < 0.5:
                target["aliases"] = [f"shop.{target['name']}"]
            target["name"] += "x"
        elif target["type"] == "enum":
            target["symbols"] = ["A", *self.dice.sample("BCD", self.dice.randint(0, 3))]
        elif target["type"] == "fixed":
            target["size"] = self.dice.randint(1, 2)
        else:
            self.edit_fields(target["fields"])

    def edit_fields(self, fields):
        field = self.dice.choice(fields)
        match self.dice.choice(["add", "drop", "rename", "retype", "retype", "default", "shuffle"]):
            case "add":
                fields.append(self.field(1))
            case "drop" if len(fields) > 1:
                fields.remove(field)
            case "rename":
                if self.dice.random() < 0.6:
                    field["aliases"] = [field["name"]]
                field["name"] += "x"
            case "retype" if not field["name"].startswith("next"):
                field.pop("default", None)
                field["type"] = self.changed(field["type"])
            case "default":
                field.pop("default") if "default" in field else self.with_default(field)
            case _:
                self.dice.shuffle(fields)

    def changed(self, type_):
        if isinstance(type_, list):
            return self.dice.choice([type_[-1], type_[::-1], type_[1:] or type_])
        if type_ != "null" and self.dice.random() < 0.35:
            return ["null", type_]
        return self.dice.choice(PRIMITIVES)


def _parts(schema):
    if isinstance(schema, list):
        for part in schema:
            yield from _parts(part)
    elif isinstance(schema, dict):
        yield schema
        inner = [field["type"] for field in schema.get("fields", ())]
        yield from _parts([*inner, schema.get("items"), schema.get("values")])
