"""What a type name means wherever an adapter does not say otherwise."""

from dbt_contracts_gen.model import types as t
from dbt_contracts_gen.model.types import DataType, Kind


def integer(bits: int, *, unsigned: bool = False) -> DataType:
    return DataType(Kind.INTEGER, bits=bits, unsigned=unsigned)


def decimal(precision: int, scale: int) -> DataType:
    return DataType(Kind.DECIMAL, precision=precision, scale=scale)


def text(length: int, *, padded: bool = False) -> DataType:
    return DataType(Kind.TEXT, length=length, padded=padded)


def timestamp(precision: int) -> DataType:
    return DataType(Kind.TIMESTAMP, precision=precision)


_GROUPS = {
    "text string varchar character_varying char_varying nvarchar varchar2 nvarchar2 ntext clob"
    " nclob tinytext mediumtext longtext citext bpchar": t.TEXT,
    "char character nchar fixedstring": DataType(Kind.TEXT, padded=True),
    "tinyint byteint int1 byte": t.TINYINT,
    "smallint int2 short int16 smallserial": t.SMALLINT,
    "int integer int4 int32 mediumint signed serial": t.INTEGER,
    "bigint int8 long int64 bigserial": t.BIGINT,
    "hugeint int128": integer(128),
    "int256": integer(256),
    "utinyint uint8": integer(8, unsigned=True),
    "usmallint uint16": integer(16, unsigned=True),
    "uinteger uint32": integer(32, unsigned=True),
    "ubigint uint64": integer(64, unsigned=True),
    "uhugeint uint128": integer(128, unsigned=True),
    "decimal numeric number dec bignumeric bigdecimal": t.DECIMAL,
    "money": decimal(19, 4),
    "smallmoney": decimal(10, 4),
    "real float4 float32 binary_float": t.FLOAT,
    "float double double_precision float8 float64 binary_double": t.DOUBLE,
    "boolean bool logical": t.BOOLEAN,
    "date date32": t.DATE,
    "time time_without_time_zone": t.TIME,
    "timetz time_with_time_zone": DataType(Kind.TIME, zoned=True),
    "timestamp timestamp_without_time_zone timestamp_ntz timestampntz datetime datetime2"
    " datetime64 smalldatetime timestamp_us": t.TIMESTAMP,
    "timestamp_s": timestamp(0),
    "timestamp_ms": timestamp(3),
    "timestamp_ns": timestamp(9),
    "timestamptz timestamp_tz timestamp_ltz timestampltz timestamp_with_time_zone"
    " timestamp_with_local_time_zone datetimeoffset": t.TIMESTAMP_TZ,
    "interval interval_day_to_second interval_year_to_month": t.INTERVAL,
    "binary varbinary bytes bytea blob varbyte binary_varying raw": t.BINARY,
    "uuid uniqueidentifier": t.UUID,
    "json jsonb variant super": t.JSON,
    "array list": DataType(Kind.ARRAY),
    "map": DataType(Kind.MAP),
    "struct record object row tuple": DataType(Kind.STRUCT),
}
MEANINGS = {name: meaning for names, meaning in _GROUPS.items() for name in names.split()}

# Servers that contracts name and that we write no dbt for.
FOREIGN_MEANINGS: dict[str, dict[str, DataType]] = {
    "oracle": {
        "date": timestamp(0),
        "long": t.TEXT,
        "rowid": t.TEXT,
        "urowid": t.TEXT,
        "bfile": t.BINARY,
    },
    "mysql": {"float": t.FLOAT, "timestamp": t.TIMESTAMP_TZ},
}

# Reserved nearly everywhere. Each table adds its own.
RESERVED = (
    "all and as case cast create cross distinct else false for from full group having in inner"
    " intersect into is join left like not null on or order right select then true union using"
    " when where with "
)
