"""The types of single values. Each arrives as text and is read by its field, so `no` and `1.10` survive."""

import re
import unicodedata
import zoneinfo
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema
from pydantic_core import PydanticCustomError

from releaserecord.bundle import limits
from releaserecord.problems import quoted, suggest

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
}
_NUMBER = r"[+-]?(?:[0-9]{1,30}\.?[0-9]{0,60}|\.[0-9]{1,60})(?:[eE][+-]?[0-9]{1,3})?"
_PLACEHOLDER = re.compile(r"(?i:todo|tbd|tbc|fixme|xxx+|n/a|null|(?:todo|tbd):.*)|TODO\b.*|[-–—?.…~_\s]*", re.S)
_INVISIBLE = dict.fromkeys((0, 0x200B, 0xFEFF))
_NOBODY = {"none", "nobody", "no one", "unknown", "unassigned"}


def invalid(message: str, fix: str | None = None, code: str = "bad-value") -> PydanticCustomError:
    """`message` follows the field's name in the refusal."""
    return PydanticCustomError("problem", "invalid", {"code": code, "message": message, "fix": fix})


def fold(word: str) -> str:
    """The form in which two spellings of a header, class or word are compared."""
    plain = " ".join(unicodedata.normalize("NFKC", word).translate(_INVISIBLE).casefold().split())
    return re.sub(r"^([+-]?[0-9]+)\.0+$|([^\W\d])\.$", r"\1\2", plain)  # 1.0 is 1, and a final full stop is dropped


def is_placeholder(value: object) -> bool:
    visible = isinstance(value, str) and "".join(c for c in value[:200] if unicodedata.category(c) != "Cf").strip()
    return isinstance(visible, str) and _PLACEHOLDER.fullmatch(visible) is not None


def word(value: object) -> str:
    if not isinstance(value, str):
        raise invalid("must be one value, not a list or a mapping", "if it is text, put it in quotes")
    return value.strip()


def text(value: object) -> str:
    if is_placeholder(value):
        raise invalid(f"is {quoted([value]) if value else 'blank'}, which counts as missing", code="placeholder")
    return word(value)


def _name(value: object) -> str:
    """Unlike prose, a class or column may really be called `-` or `null`."""
    return text(value) if word(value) in ("", "TODO", "TBD") else word(value)


def _owner(value: object) -> str:
    if fold(text(value)) in _NOBODY:
        raise invalid(f"is `{value}`, which names no owner", code="placeholder")
    return word(value)


def _decimal(value: object, wanted: str) -> Decimal:
    if not re.fullmatch(_NUMBER, text(value)) or abs(Decimal(word(value))) > Decimal("1e300"):
        raise invalid(
            f"must be {wanted}, not {quoted([value])}", "use a point for decimals, and no separators or units"
        )
    return Decimal(word(value))


def number(value: object) -> float:
    return float(_decimal(value, "a number"))


def amount(value: object) -> float:
    if not 0 <= (result := number(value)) <= 1e15:
        raise invalid(f"must be from 0 to 1e15, not `{value}`")
    return result


def count(value: object) -> int:
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 16:
        return int(value)
    if word(value).endswith("%") or (result := _decimal(value, "a whole number")) != result.to_integral_value():
        raise invalid(f"is `{value}`, but a count is a whole number of requests", code="ratio-without-counts")
    if re.fullmatch(r"[0-9]{1,3}\.000", word(value)):
        raise invalid(f"is `{value}`, which could be units or thousands", "write it with no separator")
    if result < 0:
        raise invalid(f"is `{value}`, but a count cannot be negative")
    if result > limits.COUNT:
        raise invalid(f"is over the limit of {limits.COUNT:,} for a count", code="over-limit")
    return int(result)


def share(value: object) -> float:
    percent = text(value).endswith("%")
    result = _decimal(word(value).removesuffix("%"), "a share such as 0.02 or 2%") / (100 if percent else 1)
    if not 0 <= result <= 1:
        fix = f"if that is a percentage, write `{value}%`" if not percent and 1 < result <= 100 else None
        raise invalid(f"is `{value}`, but a share is from 0 to 1, or from 0% to 100%", fix)
    return float(result)


def duration(value: object) -> float:
    """Seconds, from `90s`, `30 min` or `1h 30min`."""
    spelled, term = text(value).lower(), rf"({_NUMBER})\s*([a-z]+)\s*"
    parts = re.findall(term, spelled) if len(spelled) < 60 and re.fullmatch(f"(?:{term})+", spelled) else []
    if not parts or any(unit not in UNITS for _, unit in parts):
        raise invalid(
            f"is {quoted([value])}, but a duration has a unit", "write it as `90s`, `30 min`, `4h` or `2 days`"
        )
    seconds = float(sum(Decimal(size) * UNITS[unit] for size, unit in parts))
    if not 0.001 <= seconds <= 1e9:
        raise invalid(f"is `{value}`, but it must be above zero and under 30 years")
    return seconds


def spell_duration(seconds: float) -> str:
    for size, unit in ((86400, " days" if seconds > 86400 else " day"), (3600, "h"), (60, " min"), (1, "s")):
        if seconds % size == 0:
            return f"{seconds // size:.0f}{unit}"
    return f"{seconds!r}s"


def _flag(value: object) -> bool:
    return bool(choice("true", "false", "yes", "no")(value) in ("true", "yes"))


def choice(*options: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if (chosen := re.sub(r"[- ]", "_", fold(text(value)))) not in options:
            raise invalid(f"cannot be {quoted([value])}", suggest(chosen, options))
        return chosen

    return read


def _clock(value: object) -> str:
    found = re.fullmatch(r"([0-9]{1,2}):([0-5][0-9])(?::00)?", text(value))
    if not found or int(found[1]) * 60 + int(found[2]) > 24 * 60:
        raise invalid(f"is {quoted([value])}, not a time of day from `00:00` to `24:00`", code="bad-shift")
    return f"{int(found[1]):02}:{found[2]}"


def _days(value: object) -> list[str]:
    def index(day: str) -> int:
        if len(day) < 3 or not (found := [i for i, name in enumerate(DAYS) if name.startswith(day)]):
            raise invalid(f"holds {quoted([day])}, which is no day", "write `[mon, tue]` or `mon-fri`", "bad-shift")
        return found[0]

    days = set()
    for item in value if isinstance(value, list) else word(value).split(","):
        first, _, last = (part.strip() for part in fold(word(item)).replace("–", "-").partition("-"))
        days |= {(index(first) + step) % 7 for step in range((index(last or first) - index(first)) % 7 + 1)}
    return [DAYS[day][:3] for day in sorted(days)]


def _zone(value: object) -> str:
    zones = {name.casefold(): name for name in zoneinfo.available_timezones() - {"localtime"}}
    if fold(text(value)) not in zones:
        fix = suggest(word(value), sorted(zones.values()))
        fix = fix if fix.startswith("did") else "use an IANA name, such as `Europe/Berlin` or `UTC`"
        raise invalid(f"is {quoted([value])}, which is no known time zone", fix)
    return zones[fold(word(value))]


def moment(value: object) -> datetime:
    try:
        result = datetime.fromisoformat(re.sub(r"(?i)\s*(utc|z)$", "Z", text(value)).replace("/", "-"))
    except ValueError:
        result = None
    if result is None or not 1970 <= result.year < 3000:
        raise invalid(f"is {quoted([value])}, not a date or time", "write it year first, as in `2026-03-02 12:00`")
    return result


def _sha256(value: object) -> str:
    if not re.fullmatch("[0-9a-f]{64}", digest := text(value).lower().removeprefix("sha256:")):
        raise invalid("must be a SHA-256 digest: 64 hexadecimal digits")
    return digest


def _role(value: object) -> str:
    """A role names a file and a PDF field, so it is kept plain."""
    if not re.fullmatch(r"\w[\w -]{0,39}", role := fold(text(value))):
        raise invalid(f"is {quoted([value])}, but a role is up to 40 letters, digits, spaces, `-` or `_`")
    return role


def listed(value: object) -> object:
    """One value where a list is expected is a list of one."""
    return [value] if isinstance(value, str) else value


def _schema(*types: str, **more: Any) -> WithJsonSchema:
    return WithJsonSchema({"type": list(types) if len(types) > 1 else types[0], **more})


# An editor's YAML parser types `1.10` and `no` by itself, so text fields accept those in the schemas.
_ANY_SCALAR = _schema("string", "number", "boolean")
Text = Annotated[str, BeforeValidator(text), _ANY_SCALAR]
Name = Annotated[str, BeforeValidator(_name), _ANY_SCALAR]
Word = Annotated[str, BeforeValidator(word), _ANY_SCALAR]
Owner = Annotated[str, BeforeValidator(_owner), _schema("string")]
Role = Annotated[str, BeforeValidator(_role), _schema("string")]
Count = Annotated[int, BeforeValidator(count), _schema("integer", minimum=0)]
Number = Annotated[float, BeforeValidator(number), _schema("number")]
Amount = Annotated[float, BeforeValidator(amount), _schema("number", minimum=0)]
Share = Annotated[float, BeforeValidator(share), _schema("number", "string", minimum=0, maximum=1, examples=["2%"])]
Duration = Annotated[
    float, BeforeValidator(duration), PlainSerializer(spell_duration), _schema("string", examples=["15 min", "4h"])
]
Flag = Annotated[bool, BeforeValidator(_flag)]
Clock = Annotated[str, BeforeValidator(_clock), _schema("string", examples=["09:00"])]
Days = Annotated[list[str], BeforeValidator(_days), _schema("array", "string", examples=["mon-fri"])]
Zone = Annotated[str, BeforeValidator(_zone), _schema("string", examples=["Europe/Berlin"])]
Moment = Annotated[datetime, BeforeValidator(moment), _schema("string", examples=["2026-03-02 12:00"])]
Day = Annotated[date, BeforeValidator(lambda value: moment(value).date()), _schema("string", examples=["2036-12-31"])]
Sha256 = Annotated[str, BeforeValidator(_sha256), _schema("string")]
Names = Annotated[list[Name], BeforeValidator(listed, json_schema_input_type=list[Name] | Name)]
Texts = Annotated[list[Text], BeforeValidator(listed, json_schema_input_type=list[Text] | Text)]
