"""Column types by meaning. Two spellings of one type are equal here."""

from enum import Enum

from msgspec import Struct


class Kind(Enum):
    TEXT = "text"
    INTEGER = "integer"
    DECIMAL = "decimal"
    FLOAT = "float"
    BOOLEAN = "boolean"
    DATE = "date"
    TIME = "time"
    TIMESTAMP = "timestamp"
    INTERVAL = "interval"
    BINARY = "binary"
    UUID = "uuid"
    JSON = "json"
    ARRAY = "array"
    MAP = "map"
    STRUCT = "struct"
    OTHER = "other"


NUMERIC_KINDS = frozenset({Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT})
TEMPORAL_KINDS = frozenset({Kind.DATE, Kind.TIME, Kind.TIMESTAMP})
NESTED_KINDS = frozenset({Kind.ARRAY, Kind.MAP, Kind.STRUCT})


class DataType(Struct, frozen=True):
    """A size of None is unbounded or not stated; so are the parts of a bare `array` or `struct`."""

    kind: Kind
    bits: int | None = None  # integers and floats
    unsigned: bool = False
    precision: int | None = None  # decimal digits, or digits of a second in times
    scale: int | None = None
    length: int | None = None  # text, binary and fixed-size arrays
    padded: bool = False  # char(n)
    zoned: bool = False  # times and timestamps that name an instant
    item: "DataType | None" = None  # an array's items, a map's values
    key: "DataType | None" = None
    fields: "tuple[tuple[str, DataType], ...]" = ()
    name: str = ""  # the normalised spelling of a type of kind OTHER

    def __str__(self) -> str:
        match self.kind:
            case Kind.INTEGER:
                name = _INTEGER_NAMES.get(self.bits or 64, f"int{self.bits}")
                return f"unsigned {name}" if self.unsigned else name
            case Kind.FLOAT:
                return "float" if self.bits == 32 else "double"
            case Kind.DECIMAL if self.precision is not None:
                return f"decimal({self.precision},{self.scale or 0})"
            case Kind.TEXT | Kind.BINARY if self.length is not None:
                text_name = "char" if self.padded else "varchar"
                return f"{text_name if self.kind is Kind.TEXT else 'binary'}({self.length})"
            case Kind.TIME | Kind.TIMESTAMP:
                digits = "" if self.precision is None else f"({self.precision})"
                return f"{self.kind.value}{digits}{' with time zone' if self.zoned else ''}"
            case Kind.ARRAY if self.item:
                return f"array<{self.item}>"
            case Kind.MAP if self.item:
                return f"map<{self.key}, {self.item}>"
            case Kind.STRUCT if self.fields:
                return f"struct<{', '.join(f'{name} {type_}' for name, type_ in self.fields)}>"
            case _:
                return self.name or self.kind.value


_INTEGER_NAMES = {8: "tinyint", 16: "smallint", 32: "integer", 64: "bigint"}

TEXT = DataType(Kind.TEXT)
TINYINT = DataType(Kind.INTEGER, bits=8)
SMALLINT = DataType(Kind.INTEGER, bits=16)
INTEGER = DataType(Kind.INTEGER, bits=32)
BIGINT = DataType(Kind.INTEGER, bits=64)
DECIMAL = DataType(Kind.DECIMAL)
FLOAT = DataType(Kind.FLOAT, bits=32)
DOUBLE = DataType(Kind.FLOAT, bits=64)
BOOLEAN = DataType(Kind.BOOLEAN)
DATE = DataType(Kind.DATE)
TIME = DataType(Kind.TIME)
TIMESTAMP = DataType(Kind.TIMESTAMP)
TIMESTAMP_TZ = DataType(Kind.TIMESTAMP, zoned=True)
INTERVAL = DataType(Kind.INTERVAL)
BINARY = DataType(Kind.BINARY)
UUID = DataType(Kind.UUID)
JSON = DataType(Kind.JSON)
