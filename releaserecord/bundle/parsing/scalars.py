"""The types of words and numbers. Each arrives as text and is read by its field, so `no` and `1.10` survive.

Every reading function raises `invalid(…)`, a `ValueError`, for a value that it does not accept.
"""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema
from pydantic_core import PydanticCustomError

from releaserecord.bundle import limits
from releaserecord.problems import quoted, suggest
from releaserecord.text import fold

UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
}
"""The seconds in each unit of time."""
NUMBER = r"[+-]?(?:[0-9]{1,30}\.?[0-9]{0,60}|\.[0-9]{1,60})(?:[eE][+-]?[0-9]{1,3})?"
_PLACEHOLDER = re.compile(r"(?i:todo|tbd|tbc|fixme|xxx+|n/a|null|(?:todo|tbd):.*)|TODO\b.*|[-–—?.…~_\s]*", re.S)
_PLAIN_COUNT = re.compile("[0-9]{1,15}")
_NOBODY = {"none", "nobody", "no one", "unknown", "unassigned"}


def invalid(message: str, fix: str | None = None, code: str = "bad-value") -> PydanticCustomError:
    """The error for a value that is refused. `message` follows the field's name in the refusal."""
    return PydanticCustomError("problem", "invalid", {"code": code, "message": message, "fix": fix})


def is_placeholder(value: object) -> bool:
    """Whether this is text that is blank, or only says that it has yet to be written."""
    if not isinstance(value, str):
        return False
    visible = "".join(character for character in value[:200] if unicodedata.category(character) != "Cf")
    return _PLACEHOLDER.fullmatch(visible.strip()) is not None


def placeholder(value: object) -> PydanticCustomError:
    """The error for a placeholder."""
    shown = quoted([value]) if value else "blank"
    return invalid(f"is {shown}, which counts as missing", code="placeholder")


def word(value: object) -> str:
    """Any one value, trimmed."""
    if not isinstance(value, str):
        raise invalid("must be one value, not a list or a mapping", "if it is text, put it in quotes")
    return value.strip()


def text(value: object) -> str:
    """One value that is not a placeholder."""
    if is_placeholder(value):
        raise placeholder(value)
    return word(value)


def keyword(value: object) -> str:
    """One of the tool's own words, however it is spelt: `Held-out` is `held_out`."""
    return re.sub("[- ]", "_", fold(text(value)))


def choice(*options: str) -> Callable[[object], str]:
    """The function that reads one of these keywords."""

    def read(value: object) -> str:
        chosen = keyword(value)
        if chosen not in options:
            raise invalid(f"cannot be {quoted([value])}", suggest(chosen, options))
        return chosen

    return read


def listed(value: object) -> object:
    """One value where a list is expected is a list of one."""
    if isinstance(value, str):
        return [value]
    return value


def _name(value: object) -> str:
    """Unlike prose, a class or column may really be called `-` or `null`."""
    name = word(value)
    if name in ("", "TODO", "TBD"):
        raise placeholder(value)
    return name


def _owner(value: object) -> str:
    owner = text(value)
    if fold(owner) in _NOBODY:
        raise invalid(
            f"is `{value}`, which names no owner", "name the person or team who answers for it", code="placeholder"
        )
    return owner


def _judge(value: object) -> str | None:
    """`none` says that no model made the labels."""
    if value is None or fold(text(value)) == "none":
        return None
    return text(value)


def _role(value: object) -> str:
    """A role names a file and a PDF field, so it is kept plain."""
    role = fold(text(value))
    if not re.fullmatch(r"\w[\w -]{0,39}", role):
        raise invalid(f"is {quoted([value])}, but a role is up to 40 letters, digits, spaces, `-` or `_`")
    return role


def _sha256(value: object) -> str:
    digest = text(value).lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise invalid("must be a SHA-256 digest: 64 hexadecimal digits")
    return digest


def _decimal(value: object, wanted: str) -> Decimal:
    digits = text(value)
    if not re.fullmatch(NUMBER, digits) or abs(Decimal(digits)) > Decimal("1e300"):
        fix = "use a point for decimals, and no separators or units"
        raise invalid(f"must be {wanted}, not {quoted([value])}", fix)
    return Decimal(digits)


def number(value: object) -> float:
    """Any finite number."""
    return float(_decimal(value, "a number"))


def amount(value: object) -> float:
    """A number that is not negative."""
    result = number(value)
    if not 0 <= result <= 1e15:
        raise invalid(f"must be from 0 to 1e15, not `{value}`")
    return result


def quantity(value: object) -> float:
    """A value of a measure, which may be negative."""
    result = number(value)
    if abs(result) > 1e15:
        raise invalid(f"must be from -1e15 to 1e15, not `{value}`")
    return result


def without_percent(value: object) -> object:
    """`10%` as `0.1`, for a measure whose values are shares. Anything else is left to be read as it is."""
    if isinstance(value, str) and (written := re.fullmatch(f"({NUMBER}) ?%", value.strip())):
        return str(Decimal(written[1]) / 100)
    return value


def _yes_or_no(value: object) -> bool:
    return choice("true", "false", "yes", "no")(value) in ("true", "yes")


def count(value: object) -> int:
    """A whole number of requests."""
    digits = word(value)
    if _PLAIN_COUNT.fullmatch(digits):  # nearly all are, and a bundle may hold a million
        return int(digits)
    not_whole = invalid(f"is `{value}`, but a count is a whole number of requests", code="ratio-without-counts")
    if digits.endswith("%"):
        raise not_whole
    result = _decimal(value, "a whole number")
    if result != result.to_integral_value():
        raise not_whole
    if re.fullmatch(r"[0-9]{1,3}\.000", digits):
        raise invalid(f"is `{value}`, which could be units or thousands", "write it with no separator")
    if result < 0:
        raise invalid(f"is `{value}`, but a count cannot be negative")
    if result > limits.COUNT:
        raise invalid(f"is over the limit of {limits.COUNT:,} for a count", code="over-limit")
    return int(result)


def share(value: object) -> float:
    """From 0 to 1, written as `0.02` or `2%`."""
    spelled = text(value)
    result = _decimal(spelled.removesuffix("%"), "a share such as 0.02 or 2%")
    fix = None
    if spelled.endswith("%"):
        result /= 100
    elif 1 < result <= 100:
        fix = f"if that is a percentage, write `{value}%`"
    if not 0 <= result <= 1:
        raise invalid(f"is `{value}`, but a share is from 0 to 1, or from 0% to 100%", fix)
    return float(result)


def schema(types: str | list[str], **more: object) -> WithJsonSchema:
    """What the JSON Schema says of a type."""
    return WithJsonSchema({"type": types, **more})


# An editor's YAML parser types `1.10` and `no` by itself, so text fields accept those in the schemas.
_ANY_SCALAR = schema(["string", "number", "boolean"])
Text = Annotated[str, BeforeValidator(text), _ANY_SCALAR]
Name = Annotated[str, BeforeValidator(_name), _ANY_SCALAR]
Word = Annotated[str, BeforeValidator(word), _ANY_SCALAR]
Keyword = Annotated[str, BeforeValidator(keyword), schema("string")]
Owner = Annotated[str, BeforeValidator(_owner), schema("string")]
Judge = Annotated[str | None, BeforeValidator(_judge), _ANY_SCALAR]
Role = Annotated[str, BeforeValidator(_role), schema("string")]
Count = Annotated[int, BeforeValidator(count), schema("integer", minimum=0)]
Number = Annotated[float, BeforeValidator(number), schema("number")]
Quantity = Annotated[float, BeforeValidator(quantity), schema("number")]
YesOrNo = Annotated[bool, BeforeValidator(_yes_or_no), schema(["boolean", "string"])]
Amount = Annotated[float, BeforeValidator(amount), schema("number", minimum=0)]
Share = Annotated[float, BeforeValidator(share), schema(["number", "string"], minimum=0, maximum=1, examples=["2%"])]
Sha256 = Annotated[str, BeforeValidator(_sha256), schema("string")]
Names = Annotated[list[Name], BeforeValidator(listed, json_schema_input_type=list[Name] | Name)]
Texts = Annotated[list[Text], BeforeValidator(listed, json_schema_input_type=list[Text] | Text)]
