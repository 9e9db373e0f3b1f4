"""Small Avro schemas for tests."""

import json

TOPIC = "contracts/checkout.orders.avsc"


def field(name, type_, **more):
    return {"name": name, "type": type_, **more}


def orders(*fields, **more):
    all_fields = [field("id", "string"), *fields]
    record = {"type": "record", "name": "Orders", "namespace": "checkout", "fields": all_fields}
    return json.dumps(record | more, indent=2)
