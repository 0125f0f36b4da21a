"""Finished text. A document shows its marks, such as bold; `str` gives the bare words for a terminal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from releaserecord.record.counted.slices import Where

T = TypeVar("T")
_LEEWAY = 5
"""Text that is only this many characters too long is not worth cutting."""


@dataclass(frozen=True)
class Span:
    """Pieces of text, inside one HTML element if `tag` names one. The tag and its attributes are never a user's."""

    parts: tuple["Text", ...]
    tag: str = ""
    attributes: dict[str, str] = field(default_factory=dict)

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


def named(name: str) -> Span:
    """A name that a user gave. Its writing direction does not leak into the sentence around it."""
    return Span((name,), "bdi")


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


def cut_names(text: Text, most: int) -> Text:
    """The same text, with each `named` piece cut."""
    if isinstance(text, str):
        return text
    if text.tag == "bdi":
        return named(cut(str(text), most))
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
class Capped(Generic[T]):
    """The start of a list, and how many `more` it had."""

    shown: Sequence[T]
    more: int


def cap(items: Sequence[T], most: int) -> Capped[T]:
    return Capped(items[:most], max(0, len(items) - most))
