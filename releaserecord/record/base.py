"""What every stored model shares, and the types of single stored values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

FORMAT = 3
"""The format that this version writes. It reads every earlier one too."""
LAST_FORMAT_WITH_OTHER_RULES = 2
"""A record up to this format was counted and judged by other rules, and is not held to today's."""
LARGEST_COUNT = 2**53 - 1
"""The largest integer that canonical JSON holds."""


@dataclass(frozen=True)
class Since:
    """Marks something that counting finds, and that a record of an earlier format lacks. A recount skips it there."""

    format: int


SINCE_FORMAT_2, SINCE_FORMAT_3 = Since(2), Since(3)

_SECONDS_IN = {" days": 86400, " day": 86400, "h": 3600, " min": 60, "s": 1}
_DURATION = re.compile(r"([0-9.e+-]+)( days| day|h| min|s)")


M = TypeVar("M", bound=BaseModel)


def replaced(model: M, changes: Mapping[str, object]) -> M:
    """A copy with some fields replaced. Raises TypeError for a name that is no field, which pydantic would take."""
    unknown = changes.keys() - type(model).__pydantic_fields__.keys()
    if unknown:
        raise TypeError(f"{type(model).__name__} has no field {', '.join(sorted(unknown))}")
    return model.model_copy(update=changes)


class Stored(BaseModel):
    """A value that cannot be changed once made. Its JSON leaves out the keys that have their default."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
        serialize_by_alias=True,
        validate_by_name=True,
    )

    @classmethod
    def from_json(cls, data: bytes | str) -> Self:
        """Reads stored bytes, converting nothing. Raises `pydantic.ValidationError`."""
        return cls.model_validate_json(data, strict=True)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def but(self, **changes: object) -> Self:
        """A copy with some fields replaced."""
        return replaced(self, changes)

    def as_in_format(self, number: int) -> Self:
        """A copy in which the keys that came after this format have their defaults, in the blocks that it holds too."""
        changes = {}
        for name, field in type(self).model_fields.items():
            if any(isinstance(mark, Since) and mark.format > number for mark in field.metadata):
                changes[name] = field.get_default()
            else:
                changes[name] = _as_in_format(getattr(self, name), number)
        return self.but(**changes)


def _as_in_format(value: object, number: int) -> object:
    if isinstance(value, Stored):
        return value.as_in_format(number)
    if isinstance(value, dict):
        return {key: _as_in_format(item, number) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_in_format(item, number) for item in value]
    return value


class Complete(Stored):
    """A stored value whose JSON has every key, apart from `optional` ones that are empty."""

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def optional(alias: str | None = None) -> Any:
    """A field of a `Complete` model that its JSON leaves out while it is None."""
    return Field(default=None, alias=alias, exclude_if=lambda value: value is None)


WITHOUT_DEFAULTS = PlainSerializer(Stored.to_json)
"""Marks a `Stored` value inside a `Complete` one, so that it is written as it would be alone."""


class Positioned(Stored):
    """An entry of a mapping whose order matters. Canonical JSON sorts keys, so the order is stored."""

    position: int | None = None


P = TypeVar("P", bound=Positioned)


def in_position(entries: dict[str, P]) -> dict[str, P]:
    """The entries in their stored order, or else as given, and numbered from 0."""
    ordered = sorted(entries.items(), key=lambda item: item[1].position or 0)
    return {name: entry.but(position=position) for position, (name, entry) in enumerate(ordered)}


def spell_duration(seconds: float) -> str:
    """A duration in the largest unit that divides it: `90s`, `30 min`, `4h`, `2 days`."""
    if seconds == _SECONDS_IN[" day"]:
        return "1 day"
    for unit, size in _SECONDS_IN.items():
        if seconds % size == 0:
            return f"{seconds // size:.0f}{unit}"
    return f"{seconds!r}s"


def _read_duration(value: object) -> object:
    if isinstance(value, str) and (spelled := _DURATION.fullmatch(value)):
        return float(spelled[1]) * _SECONDS_IN[spelled[2]]
    return value


Count = Annotated[int, Field(ge=0, le=LARGEST_COUNT)]
Amount = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Seconds = Annotated[float, Field(gt=0), BeforeValidator(_read_duration), PlainSerializer(spell_duration)]
"""A duration, stored with its unit."""
Filter = dict[str, list[str]]
"""Column → the values of the rows that were kept."""
