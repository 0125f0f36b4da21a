"""JSON is read by the YAML parser, which gives the line of every key. This covers the few places where they differ."""

import re

_ESCAPED_BACKSLASH = r"\\\\"
_SURROGATE_PAIR = r"\\u(?P<high>d[89ab]..)\\u(?P<low>d[c-f]..)"
_CONTROL_IN_YAML = r"(?P<raw>[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff])"
_JSON_ONLY = re.compile(f"{_ESCAPED_BACKSLASH}|{_SURROGATE_PAIR}|{_CONTROL_IN_YAML}", re.IGNORECASE)
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?(?P<colon>\s*+:)?')
_LONG_KEY = 1000


def as_yaml(json: str) -> str:
    """YAML with the same values on the same lines."""
    return _STRING.sub(_mark_long_key, _JSON_ONLY.sub(_escape, json))


def _escape(found: re.Match[str]) -> str:
    if found["high"]:
        character = bytes.fromhex(found["high"] + found["low"]).decode("utf-16-be")
        return f"\\U{ord(character):08x}"
    if found["raw"]:
        return f"\\u{ord(found['raw']):04x}"
    return found[0]


def _mark_long_key(found: re.Match[str]) -> str:
    """YAML wants a `?` before a key of over 1,024 characters."""
    if found["colon"] and len(found[0]) > _LONG_KEY:
        return f"? {found[0]}"
    return found[0]
