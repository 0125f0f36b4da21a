"""YAML or JSON text to a tree of text scalars, with the line of every key. The YAML parser reads both."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from releaserecord.bundle import limits
from releaserecord.problems import Place, Problem, Refusal, dotted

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


@dataclass
class Tree:
    """A document's lists, mappings and text."""

    value: Any = None
    lines: dict[Place, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    """Those that did not stop the reading."""

    def line_of(self, place: Place) -> int:
        """The line of a key, or of the nearest block around it."""
        while place and place not in self.lines:
            place = place[:-1]
        return self.lines.get(place, 1)


def parse(text: str, is_json: bool) -> Tree:
    """Raises `Refusal` for bad syntax, and for a document that is over a limit once its aliases are expanded."""
    if is_json:
        text = as_yaml(text)
    try:
        return _Builder(yaml.parse(text, yaml.CBaseLoader)).document()
    except yaml.MarkedYAMLError as error:
        raise _unparsed(error, "JSON" if is_json else "YAML") from None
    except yaml.YAMLError:
        raise Refusal(Problem("syntax", "the file holds control characters, so it is not YAML or JSON text")) from None


def _unparsed(error: yaml.MarkedYAMLError, language: str) -> Refusal:
    line = error.problem_mark.line + 1 if error.problem_mark else None
    if "nesting depth" in str(error.problem):  # the parser looks ahead, and can meet its own limit before ours
        return _over_limit(limits.DEPTH, "levels of nesting", line)
    message = f"this is not valid {language}: {error.problem}"
    if error.context_mark:
        message += f", in the part that starts on line {error.context_mark.line + 1}"
    return Refusal(Problem("syntax", message, line=line))


@dataclass(frozen=True)
class _Anchored:
    """A value that aliases may repeat, with what each repeat adds to the document."""

    value: object
    nodes: int
    characters: int
    height: int


class _Builder:
    """Builds a tree from the parser's events, and measures it as it would be with every alias expanded."""

    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.tree = Tree()
        self.anchors: dict[str, _Anchored] = {}
        self.nodes = 0
        self.characters = 0
        self.deepest = 0

    def document(self) -> Tree:
        for event in self.events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            value = self.node(event, ())
            if not self.tree.value:
                self.tree.value = value
            elif value:
                raise _bad_syntax("the file holds more than one document", event)
        return self.tree

    def node(self, event: Any, place: Place) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event, place)
        if event.anchor:
            return self.anchored(event, place)
        return self.content(event, place)

    def alias(self, event: Any, place: Place) -> object:
        if event.anchor not in self.anchors:
            raise _bad_syntax(f"`*{event.anchor}` has no anchor before it", event)
        anchored = self.anchors[event.anchor]
        self.grow(event, anchored.nodes, anchored.characters, len(place) + anchored.height)
        return anchored.value

    def anchored(self, event: Any, place: Place) -> object:
        nodes_before, characters_before, deepest_before = self.nodes, self.characters, self.deepest
        self.deepest = 0
        value = self.content(event, place)
        self.anchors[event.anchor] = _Anchored(
            value,
            nodes=self.nodes - nodes_before,
            characters=self.characters - characters_before,
            height=self.deepest - len(place),
        )
        self.deepest = max(deepest_before, self.deepest)
        return value

    def content(self, event: Any, place: Place) -> object:
        if isinstance(event, yaml.ScalarEvent):
            self.grow(event, 1, len(event.value), len(place))
            return event.value
        self.grow(event, 1, 0, len(place))
        if isinstance(event, yaml.SequenceStartEvent):
            return self.sequence(place)
        return self.mapping(place)

    def until(self, end: type) -> Iterator[Any]:
        """The first event of each node that is left in the current list or mapping."""
        for event in self.events:
            if isinstance(event, end):
                return
            yield event

    def sequence(self, place: Place) -> list[object]:
        items = []
        for index, event in enumerate(self.until(yaml.SequenceEndEvent)):
            self.tree.lines[*place, index] = _line(event)
            items.append(self.node(event, (*place, index)))
        return items

    def mapping(self, place: Place) -> dict[str, object]:
        own: dict[str, object] = {}
        merged: dict[str, object] = {}
        for event in self.until(yaml.MappingEndEvent):
            key = self.key(event, place)
            at = (*place, key)
            value = self.node(next(self.events), at)
            is_quoted = bool(getattr(event, "style", None))
            if key == "<<" and not is_quoted:
                merged |= _merge(value, event)
            elif key in own:
                message = f"{dotted(at)} is given twice, first on line {self.tree.lines[at]}"
                self.tree.problems.append(Problem("repeated-key", message, at, line=_line(event)))
            else:
                own[key] = value
                self.tree.lines[at] = _line(event)
        return merged | own

    def key(self, event: Any, place: Place) -> str:
        key = self.node(event, (*place, ""))
        if not isinstance(key, str):
            raise _bad_syntax("a key must be text, not a list or a mapping", event)
        return key.strip()

    def grow(self, event: Any, nodes: int, characters: int, depth: int) -> None:
        self.nodes += nodes
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if self.nodes > limits.NODES:
            raise _over_limit(limits.NODES, "nodes, with aliases expanded", _line(event))
        if self.characters > limits.BUNDLE_BYTES:
            raise _over_limit(limits.BUNDLE_BYTES, "characters, with aliases expanded", _line(event))
        if depth > limits.DEPTH:
            raise _over_limit(limits.DEPTH, "levels of nesting", _line(event))


def _merge(value: object, event: Any) -> dict[str, object]:
    """The keys that `<<` brings in. Of several mappings, the first to have a key wins."""
    mappings = value if isinstance(value, list) else [value]
    merged: dict[str, object] = {}
    for mapping in reversed(mappings):
        if not isinstance(mapping, dict):
            raise _bad_syntax("`<<` merges mappings only", event)
        merged |= mapping
    return merged


def _bad_syntax(message: str, event: Any) -> Refusal:
    return Refusal(Problem("syntax", message, line=_line(event)))


def _over_limit(limit: int, what: str, line: int | None) -> Refusal:
    return Refusal(Problem("over-limit", f"this is over the limit of {limit:,} {what}", line=line))


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
