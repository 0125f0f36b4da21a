"""What every model shares: blanks count as missing, unknown keys are refused, and a broken model can be salvaged.

Salvage lets one run report every independent problem. A bundle that fails validation is validated again with its
broken fields left out; the cross-checks then run on the rest, and any that touches a broken field is skipped.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from releaserecord.bundle import scalars
from releaserecord.problems import suggest

SALVAGE = "salvage"
_ABSENT = object()
_BLANK = ("", "~", "null")
_OPTIONAL_PROSE = {"rollback", "why", "limitations", "no_slices", "label_sample", "retain_until"}


class Broken(Exception):
    """Raised on reading a field that was left out of a salvaged model."""


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, serialize_by_alias=True)

    @model_validator(mode="before")
    @classmethod
    def _prepare(cls, data: Any, info: ValidationInfo) -> Any:
        keys = {field.alias or name: field for name, field in cls.model_fields.items()}
        if not isinstance(data, dict):
            scalars.text(data if isinstance(data, str) else "a list")
            needed = [key for key, field in keys.items() if field.is_required()] or list(keys)
            raise cls.not_a_mapping(data, ", ".join(f"{key}: …" for key in needed))
        prepared = {key: _ABSENT for key, field in keys.items() if field.is_required()}
        for key, value in data.items():
            if key not in keys:
                if info.context != SALVAGE:
                    prepared[key] = suggest(key, keys)  # pydantic hands this back as the error's input
            elif value not in _BLANK and not (key in _OPTIONAL_PROSE and scalars.is_placeholder(value)):
                prepared[key] = value
        return prepared

    @classmethod
    def not_a_mapping(cls, value: object, keys: str) -> Exception:
        return scalars.invalid("must be a mapping", f"write it as `{{{keys}}}`")

    @field_validator("*", mode="wrap")
    @classmethod
    def _read(cls, value: Any, read: Callable[[Any], Any], info: ValidationInfo) -> Any:
        if info.context == SALVAGE:
            try:
                return _ABSENT if value is _ABSENT else read(value)
            except ValidationError:
                return _ABSENT
        if value is _ABSENT:
            raise scalars.invalid("", cls.model_fields[str(info.field_name)].description, "missing-key")
        return read(value)

    @model_validator(mode="after")
    def _drop_broken(self) -> Self:
        for name in [name for name, value in self.__dict__.items() if value is _ABSENT]:
            del self.__dict__[name]
        return self

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in type(self).model_fields:
                raise Broken
            return super().__getattr__(name)


class Positioned(Model):
    position: scalars.Count | None = Field(
        None, description="Set by the tool: keeps the order of entries through canonical JSON, which sorts keys."
    )


P = TypeVar("P", bound=Positioned)


def in_position(entries: dict[str, P]) -> dict[str, P]:
    ordered = dict(sorted(entries.items(), key=lambda item: item[1].__dict__.get("position") or 0))
    for position, entry in enumerate(ordered.values()):
        entry.position = position
    return ordered


def one_of(literal: Any) -> BeforeValidator:
    """Reads a `Literal` in any letter case."""
    return BeforeValidator(scalars.choice(*get_args(literal)))


def either(second: Callable[[Any], object]) -> Discriminator:
    """Picks one side of a union tagged FIRST and SECOND by the input's shape, so that only its errors are reported."""
    return Discriminator(lambda value: SECOND if second(value) else FIRST)


FIRST, SECOND = "\0first", "\0second"
