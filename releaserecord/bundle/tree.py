"""YAML or JSON text to a tree of text scalars, with the line of every key."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from releaserecord.bundle import limits
from releaserecord.problems import Place, Problem, Refusal, dotted

# JSON allows these where YAML does not: surrogate pairs, and raw characters that YAML takes for controls or breaks.
_JSON_ONLY = re.compile(r"\\\\|\\u(d[89ab]..)\\u(d[c-f]..)|([\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff])", re.I)


@dataclass
class Tree:
    value: Any = None
    lines: dict[Place, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def line_of(self, place: Place) -> int:
        return next((self.lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in self.lines), 1)


def parse(text: str, is_json: bool) -> Tree:
    try:
        return _Reader(yaml.parse(_as_yaml(text) if is_json else text, yaml.CBaseLoader)).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        if "nesting depth" in str(error.problem):  # the parser looks ahead, and can meet its own limit before ours
            raise Refusal(
                Problem("over-limit", f"this is over the limit of {limits.DEPTH} levels of nesting", line=line)
            ) from None
        began = f", in the part that starts on line {error.context_mark.line + 1}" if error.context_mark else ""
        message = f"this is not valid {'JSON' if is_json else 'YAML'}: {error.problem}{began}"
        raise Refusal(Problem("syntax", message, line=line)) from None
    except yaml.YAMLError:
        raise Refusal(Problem("syntax", "the file holds control characters, so it is not YAML or JSON text")) from None


def _as_yaml(json: str) -> str:
    """YAML also wants a `?` before a key of over 1,024 characters."""
    strings = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?(\s*+:)?')
    return strings.sub(
        lambda found: "? " * bool(found[1] and len(found[0]) > 1000) + found[0], _JSON_ONLY.sub(_escape, json)
    )


def _escape(found: re.Match[str]) -> str:
    if found[1]:
        return f"\\U{ord(bytes.fromhex(found[1] + found[2]).decode('utf-16-be')):08x}"
    return f"\\u{ord(found[3]):04x}" if found[3] else found[0]


class _Reader:
    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.tree = Tree()
        self.nodes = self.characters = self.deepest = 0
        self.anchors: dict[str, tuple[Any, int, int, int]] = {}

    def document(self) -> Tree:
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                if (value := self.node(event, ())) and self.tree.value:
                    raise Refusal(Problem("syntax", "the file holds more than one document", line=_line(event)))
                self.tree.value = self.tree.value or value
        return self.tree

    def node(self, event: Any, place: Place) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise Refusal(Problem("syntax", f"`*{event.anchor}` has no anchor before it", line=_line(event)))
            value, nodes, characters, height = self.anchors[event.anchor]
            self.grow(event, nodes, characters, len(place) + height)
            return value
        nodes, characters, deepest = self.nodes, self.characters, self.deepest
        self.deepest = 0
        self.grow(event, 1, len(getattr(event, "value", "")), len(place))
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                self.tree.lines[*place, len(value)] = _line(item)
                value.append(self.node(item, (*place, len(value))))
        else:
            value = self.mapping(place)
        if event.anchor:
            size = (self.nodes - nodes, self.characters - characters, self.deepest - len(place))
            self.anchors[event.anchor] = (value, *size)
        self.deepest = max(deepest, self.deepest)
        return value

    def mapping(self, place: Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key := self.node(event, (*place, "")), str):
                raise Refusal(Problem("syntax", "a key must be text, not a list or a mapping", line=_line(event)))
            key = key.strip()
            value = self.node(next(self.events), (*place, key))
            if key == "<<" and not getattr(event, "style", None):
                for source in reversed(value) if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise Refusal(Problem("syntax", "`<<` merges mappings only", line=_line(event)))
                    merged |= source
            elif key in own:
                message = f"{dotted((*place, key))} is given twice, first on line {self.tree.lines[*place, key]}"
                self.tree.problems.append(Problem("repeated-key", message, (*place, key), line=_line(event)))
            else:
                own[key], self.tree.lines[*place, key] = value, _line(event)
        return merged | own

    def grow(self, event: Any, nodes: int, characters: int, depth: int) -> None:
        self.nodes += nodes
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        for size, limit, what in (
            (self.nodes, limits.NODES, "nodes, with aliases expanded"),
            (self.characters, limits.BUNDLE_BYTES, "characters, with aliases expanded"),
            (depth, limits.DEPTH, "levels of nesting"),
        ):
            if size > limit:
                raise Refusal(Problem("over-limit", f"this is over the limit of {limit:,} {what}", line=_line(event)))


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
