"""The regular expression behind each `format` that we test."""

_HEX = "[0-9a-fA-F]"
_BYTE = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4 = f"({_BYTE}[.]){{3}}{_BYTE}"
_GROUPS = f"({_HEX}{{1,4}}(:{_HEX}{{1,4}}){{0,6}})?"
_LABEL = "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?"
_DATE = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_TIME = "([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)([.][0-9]+)?([Zz]|[+-][0-9]{2}:?[0-9]{2})?"
_BASE64 = "[A-Za-z0-9+/]"
# In the part of the syntax that every warehouse shares. They catch wrong shapes, and prove no more.
FORMATS = {
    "email": "^[^@ ]+@[^@ .]+([.][^@ .]+)+$",
    "uuid": f"^{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}$",
    "uri": "^[A-Za-z][A-Za-z0-9+.-]*:[^ ]+$",
    "url": "^[A-Za-z][A-Za-z0-9+.-]*://[^ ]+$",
    "hostname": f"^{_LABEL}([.]{_LABEL})*[.]?$",
    "ipv4": f"^{_IPV4}$",
    "ipv6": f"^(({_HEX}{{1,4}}:){{7}}{_HEX}{{1,4}}|{_GROUPS}::{_GROUPS}"
    f"|{_GROUPS}::?{_GROUPS}:?{_IPV4})$",
    "date": f"^{_DATE}$",
    "yyyy-mm-dd": f"^{_DATE}$",
    "time": f"^{_TIME}$",
    "date-time": f"^{_DATE}[Tt ]{_TIME}$",
    "byte": f"^({_BASE64}{{4}})*({_BASE64}{{2}}==|{_BASE64}{{3}}=)?$",
}
