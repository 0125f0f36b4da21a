"""What every typed model shares: blanks count as missing, unknown keys are refused, and a broken one is kept in part.

That lets one run report every independent problem. A bundle that fails validation is validated again with its
broken fields left out. The rules then run on the rest, and any rule that reads a broken field is skipped.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    ValidationError,
    ValidationInfo,
    WrapValidator,
    field_validator,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_core import PydanticKnownError

from releaserecord.bundle.parsing import scalars
from releaserecord.problems import Problem, suggest
from releaserecord.record.base import Stored, replaced

FIRST, SECOND = "\0first", "\0second"
"""The tags of a union's two sides. They cannot be mistaken for keys in an error's place."""

_ABSENT = object()
BLANK = ("", "~", "null")
_OPTIONAL_PROSE = {"rollback", "why", "limitations", "no_slices", "no_costs", "label_sample", "retain_until"}

S = TypeVar("S", bound=Stored)


@dataclass(frozen=True)
class Context:
    """What a validation is told."""

    reader_options: Callable[[], Collection[str]] = tuple
    """Gives the keys that readers add to `rows`."""
    is_partial: bool = False
    """Whether broken fields are left out."""
    needs_no_key: bool = False
    """Whether required fields that are missing are left out, as in a standard, which gives only some."""
    note_file_names: Callable[[object], None] | None = None
    """Is given each value that `NAMES_FILES`, as it was typed."""


class Broken(Exception):
    """Raised on reading a field that was left out of a partial model."""


def unless_broken(problems: Iterator[Problem]) -> Iterator[Problem]:
    """What a rule finds before it reads a broken field, whose own problem is already reported."""
    with suppress(Broken):
        yield from problems


@dataclass(frozen=True)
class SetByTool:
    """Marks a key that only the tool can supply. `check` takes it in a record's counted bundle; `build` refuses it."""

    supplier: str
    """What supplies it, as the subject of "… supplies it"."""

    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, object]:
        """An editor has nothing to complete here, so the schema takes any value."""
        return {"readOnly": True}


@dataclass(frozen=True)
class UnknownKey:
    """Stands in for the value of an unknown key, as pydantic hands that value back in its error."""

    fix: str


class Model(BaseModel):
    """A block of keys as a person typed it."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    def but(self, **changes: object) -> Self:
        """A copy with some fields replaced."""
        return replaced(self, changes)

    def stored_as(self, stored: type[S], **instead: object) -> S:
        """The stored model with this one's values, or else those in `instead`. Raises `Broken` if it needs one."""
        shared = stored.model_fields.keys() & type(self).model_fields.keys()
        values = {name: getattr(self, name) for name in shared - instead.keys()}
        try:
            return stored.model_validate(values | instead, from_attributes=True)
        except ValidationError as error:
            if any(detail["type"] == "get_attribute_error" for detail in error.errors()):
                raise Broken from None
            raise

    def is_broken(self, name: str) -> bool:
        """Whether this field was left out of a partial model."""
        return name not in vars(self)

    @classmethod
    def not_a_mapping(cls, keys: str) -> Exception:
        """The error for one value where this block belongs. `keys` shows the keys that it needs."""
        return scalars.invalid("must be a mapping", f"write it as `{{{keys}}}`")

    @classmethod
    def _fields_by_key(cls) -> dict[str, FieldInfo]:
        return {field.alias or name: field for name, field in cls.model_fields.items()}

    @classmethod
    def _known_keys(cls, context: Context) -> list[str]:
        return list(cls._fields_by_key())

    @model_validator(mode="before")
    @classmethod
    def _prepare(cls, data: Any, info: ValidationInfo) -> Any:
        fields = cls._fields_by_key()
        required = [key for key, field in fields.items() if field.is_required()]
        if not isinstance(data, dict):
            raise cls._not_a_block(data, required or list(fields))
        prepared: dict[str, object] = dict.fromkeys(required, _ABSENT)
        known = cls._known_keys(_context(info))
        for key, value in data.items():
            if key in known:
                if not _is_blank(key, value):
                    prepared[key] = value
            elif not _context(info).is_partial:
                prepared[key] = UnknownKey(suggest(key, known))
        return prepared

    @classmethod
    def _not_a_block(cls, value: object, keys: list[str]) -> Exception:
        if scalars.is_placeholder(value):
            return scalars.placeholder(value)
        return cls.not_a_mapping(", ".join(f"{key}: …" for key in keys))

    @field_validator("*", mode="wrap")
    @classmethod
    def _read(cls, value: Any, read: Callable[[Any], Any], info: ValidationInfo) -> Any:
        if _context(info).is_partial:
            return _unless_invalid(value, read)
        if value is _ABSENT and _context(info).needs_no_key:
            return _ABSENT
        if value is _ABSENT:
            raise scalars.invalid("", cls.model_fields[str(info.field_name)].description, "missing-key")
        return read(value)

    @model_validator(mode="after")
    def _leave_out_broken(self) -> Self:
        broken = [name for name, value in vars(self).items() if value is _ABSENT]
        for name in broken:
            del self.__dict__[name]
        return self

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in type(self).model_fields:
                raise Broken
            return super().__getattr__(name)


def _context(info: ValidationInfo) -> Context:
    return info.context or Context()


def _note_file_names(value: object, info: ValidationInfo) -> object:
    if note := _context(info).note_file_names:
        note(value)
    return value


NAMES_FILES = BeforeValidator(_note_file_names)
"""Marks every key that names files to count, so that an archive can give them other names."""
FileName = Annotated[scalars.Text, NAMES_FILES]


def _is_blank(key: str, value: object) -> bool:
    return value in BLANK or (key in _OPTIONAL_PROSE and scalars.is_placeholder(value))


def _unless_invalid(value: object, read: Callable[[object], object]) -> object:
    if value is _ABSENT:
        return _ABSENT
    try:
        return read(value)
    except ValidationError:
        return _ABSENT


def _read_option(value: object, read: Callable[[object], object], info: ValidationInfo) -> object:
    if isinstance(value, UnknownKey):
        raise PydanticKnownError("extra_forbidden")
    return _unless_invalid(value, read) if _context(info).is_partial else read(value)


class WithReaderOptions(Model):
    """A block that also takes the keys that readers declare. Any other is refused, as in every block."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[scalars.Name, WrapValidator(_read_option)]]

    @classmethod
    def _known_keys(cls, context: Context) -> list[str]:
        return [*super()._known_keys(context), *context.reader_options()]

    def option(self, key: str) -> str | None:
        """The value given for a reader's option. Raises `Broken` if it was left out of a partial model."""
        value = self.__pydantic_extra__.get(key)
        if value is _ABSENT:
            raise Broken
        return value


class Positioned(Model):
    """An entry of a mapping whose order matters."""

    position: scalars.Count | None = Field(
        None, description="Set by the tool: keeps the order of entries through canonical JSON, which sorts keys."
    )


def one_of(literal: Any) -> BeforeValidator:
    """Reads a `Literal` in any letter case."""
    return BeforeValidator(scalars.choice(*get_args(literal)))


def either(is_second: Callable[[Any], bool]) -> Discriminator:
    """Picks one side of a union tagged FIRST and SECOND by the input's shape, so that only its errors are reported."""
    return Discriminator(lambda value: SECOND if is_second(value) else FIRST)
