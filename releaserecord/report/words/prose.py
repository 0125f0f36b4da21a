"""Finished text. A document shows its marks, such as bold; `str` gives the bare words for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Generic, TypeVar

from releaserecord.record.counted.slices import Slices, Where, by_column, columns_of

T = TypeVar("T")
_LEEWAY = 5
"""Text that is only this many characters too long is not worth cutting."""
LONGEST_SLICE_NAME = 60
"""For each column and each value."""


@dataclass(frozen=True)
class Span:
    """Pieces of text, inside one HTML element if `tag` names one. The tag and its attributes are never a user's."""

    parts: tuple["Text", ...]
    tag: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    among: Iterable[str] = field(default=(), repr=False, compare=False)
    """Of a name: the others that it must not be taken for when it is cut."""
    in_full: str = field(default="", repr=False, compare=False)
    """Of a name that was cut: what it was, so that it can be cut shorter."""

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


Text = str | Span


def line(*parts: Text) -> Span:
    """The parts, one after another."""
    return Span(parts)


def joined(separator: str, parts: Iterable[Text | None]) -> Span:
    """The parts that are not empty, with the separator between them."""
    pieces: list[Text] = []
    for part in parts:
        if part:
            pieces += [separator, part]
    return Span(tuple(pieces[1:]))


def named(name: str, among: Iterable[str] = ()) -> Span:
    """A name that a user gave. Its writing direction does not leak into the sentence around it."""
    return Span((name,), "bdi", among=among)


def bold(*parts: Text) -> Span:
    return Span(parts, "b")


def small(*parts: Text) -> Span:
    return Span(parts, "small")


def code(*parts: Text) -> Span:
    return Span(parts, "code")


def styled(style: str, *parts: Text) -> Span:
    """Text with a class of the style sheet."""
    return Span(parts, "span", {"class": style})


def stacked(*lines: Text) -> Span:
    """Each text on a line of its own."""
    return joined(" ", [styled("line", text) for text in lines])


def link(anchor: str, text: Text, style: str = "") -> Span:
    """A link to an anchor of the same document."""
    return Span((text,), "a", {"class": style, "href": f"#{anchor}"})


def cut(text: str, most: int) -> str:
    """About `most` characters, with an ellipsis if there were more."""
    if len(text) <= most + _LEEWAY:
        return text
    return text[: most - 1] + "…"


def cut_name(name: str, most: int, among: Iterable[str] = ()) -> str:
    """About `most` characters: its start, its end, and each place where it first differs from one of the others."""
    if len(name) <= most + _LEEWAY:
        return name
    reach = max(most // 6, _LEEWAY)
    kept = set(range(len(name) - most // 4, len(name)))
    for fork in {_first_difference(name, other) for other in among if other != name}:
        kept.update(range(fork - reach, fork + reach))
    kept.update(range(max(most - len(kept), most // 2)))
    runs = groupby(range(len(name)), key=kept.__contains__)
    return "".join("".join(name[place] for place in run) if is_kept else "…" for is_kept, run in runs)


def _first_difference(one: str, other: str) -> int:
    shorter = min(len(one), len(other))
    return next((place for place in range(shorter) if one[place] != other[place]), shorter)


def cut_names(text: Text, most: int) -> Text:
    """The same text, with each `named` piece cut."""
    if isinstance(text, str):
        return text
    if text.tag == "bdi":
        if len(str(text)) <= most + _LEEWAY:
            return text
        name = text.in_full or str(text)
        return replace(text, parts=(cut_name(name, most, text.among),), in_full=name)
    return replace(text, parts=tuple(cut_names(part, most) for part in text.parts))


def sentence(words: str) -> str:
    """The words with a capital and a full stop. No words give no sentence."""
    if not words:
        return ""
    if not words.endswith((".", "?", "!")):
        words += "."
    return capitalised(words)


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return words[:1].upper() + words[1:]


def sentences(*parts: str | None) -> str:
    """The sentences that are not empty, as one paragraph."""
    return " ".join(filter(None, parts))


def class_name(name: str) -> str:
    """A name such as `1`, `B` or `true` does not read as a class until it is called one."""
    is_a_word = sum(map(str.isalpha, name)) > 1 and name.casefold() not in ("true", "false", "yes", "no")
    return name if is_a_word else f"class {name}"


def where_text(where: Where) -> str:
    """As `language is “de” and topic is “orders”`."""
    return " and ".join(f"{column} is “{value}”" for column, value in where.items())


@dataclass(frozen=True)
class ColumnValues:
    """The values that one column has in the slices. They are looked up only when a name is long enough to be cut."""

    slices: Slices
    column: str

    def __iter__(self) -> Iterator[str]:
        for dimension, by_value in self.slices.items():
            for value in by_value:
                if found := by_column({dimension: value}).get(self.column):
                    yield found


def slice_name(where: Where, slices: Slices) -> Text:
    """`where_text`, with long names cut. However much more `cut_names` cuts, it is not taken for another slice."""
    columns = {column for dimension in slices for column in columns_of(dimension)}
    parts = [
        line(named(column, columns), " is “", named(value, ColumnValues(slices, column)), "”")
        for column, value in by_column(where).items()
    ]
    return cut_names(joined(" and ", parts), LONGEST_SLICE_NAME)


@dataclass(frozen=True)
class Capped(Generic[T]):
    """The start of a list, and how many `more` it had."""

    shown: Sequence[T]
    more: int


def cap(items: Sequence[T], most: int) -> Capped[T]:
    return Capped(items[:most], max(0, len(items) - most))
