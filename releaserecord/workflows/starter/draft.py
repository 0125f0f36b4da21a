"""A bundle that is still being written: its keys, its comments, and its text."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import yaml

from releaserecord.bundle.keys.base import Model
from releaserecord.bundle.keys.bundle import Bundle, Release
from releaserecord.bundle.keys.evaluation import Abstention, Dataset, Evaluation
from releaserecord.bundle.keys.queue import ReviewQueue
from releaserecord.bundle.keys.rows import Rows
from releaserecord.bundle.parsing.tree import Tree
from releaserecord.problems import Place

TODO = "TODO"
_NEEDS_NO_QUOTES = re.compile(r"(-?\d|[\w./])[\w ./+%'()-]*(?<! )")
_BLOCKS: dict[Place, type[Model]] = {
    (): Bundle,
    ("release",): Release,
    ("evaluations", ""): Evaluation,
    ("evaluations", "", "dataset"): Dataset,
    ("evaluations", "", "abstention"): Abstention,
    ("evaluations", "", "rows"): Rows,
    ("queue",): ReviewQueue,
}
"""Their keys are written in the model's order, whenever they were answered. An evaluation may have any name."""
_WIDEST_LINE = 100


@dataclass
class Draft:
    """Its values are text, lists and mappings, as a bundle's are when it is read."""

    values: dict[str, Any] = field(default_factory=dict)
    comments: dict[Place, str] = field(default_factory=dict)
    """The comment at the end of a key's line."""
    comments_above: dict[Place, list[str]] = field(default_factory=dict)
    """Those on lines of their own. The ones at the end of the file are under the empty place."""

    def copy(self) -> "Draft":
        return deepcopy(self)

    def get(self, place: Place) -> Any:
        """None if it is not there."""
        value = self.values
        for step in place:
            value = _inside(value, step)
        return value

    def answer_at(self, place: Place) -> Any:
        """None if it is not there, or is still to be filled in."""
        value = self.get(place)
        return None if value in (TODO, "") else value

    def set(self, place: Place, value: object) -> None:
        """Makes the blocks on the way too."""
        self.values = _with(self.values, place, deepcopy(value))

    def remove(self, place: Place) -> None:
        """Removes the blocks that this leaves empty, too."""
        if not place or self.get(place) is None:
            return
        block = self.get(place[:-1])
        del block[place[-1]]
        if not block:
            self.remove(place[:-1])

    def todos(self) -> list[Place]:
        return [place for place, value in _walk(self.values, ()) if value == TODO]

    def text(self) -> str:
        """As YAML. A comment whose key is gone comes last, so that nothing that a person wrote is lost."""
        lines = list(self._block(self.values, ()))
        places = {place for place, _ in _walk(self.values, ()) if place}
        lines += [comment for place, comment in self.comments.items() if place not in places]
        lines += [line for place, above in self.comments_above.items() if place not in places for line in above]
        return "\n".join(lines) + "\n"

    def _block(self, block: dict[str, Any] | list[Any], place: Place) -> Iterator[str]:
        for step, value in _in_order(block, place):
            at = (*place, step)
            start = "-" if isinstance(step, int) else f"{as_yaml(step)}:"
            comment = f"  {self.comments[at]}" if at in self.comments else ""
            yield from self.comments_above.get(at, [])
            if self._fits_one_line(value, at):
                yield f"{start} {as_yaml(value)}{comment}"
            else:
                yield start + comment
                yield from (f"  {line}" for line in self._block(value, at))

    def _fits_one_line(self, value: object, place: Place) -> bool:
        """A list of names does, and so does a short item of a list, such as a gate."""
        inner = [at for at, _ in _walk(value, place) if at != place]
        if not inner:
            return True
        if any(at in self.comments or at in self.comments_above for at in inner):
            return False
        if isinstance(value, list):
            return not any(isinstance(item, dict) for item in value)
        return isinstance(place[-1], int) and len(as_yaml(value)) <= _WIDEST_LINE


def draft_of(text: str, parsed: Tree) -> Draft:
    """The draft in a file's text. Each comment stays with the key that it is beside, or else above."""
    first_on_line: dict[int, Place] = {}
    for place, line in sorted(parsed.lines.items(), key=lambda entry: len(entry[0])):
        first_on_line.setdefault(line, place)
    beside, above = {}, defaultdict(list)
    for line, comment in _comments_in(text):
        if line in first_on_line:
            beside[first_on_line[line]] = comment
        else:
            next_line = min((later for later in first_on_line if later > line), default=0)
            above[first_on_line.get(next_line, ())].append(comment)
    # An alias shares its anchor's value, and an answer must change only one of them.
    return Draft(json.loads(json.dumps(parsed.value)), beside, dict(above))


def as_yaml(value: object) -> str:
    """On one line, and quoted so that users' text stays text."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_yaml(key)}: {as_yaml(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_yaml, value))}]"
    text = str(value)
    if _NEEDS_NO_QUOTES.fullmatch(text):
        return text
    return yaml.dump(text, default_style='"', allow_unicode=text.isprintable(), width=float("inf")).strip()


def _comments_in(text: str) -> Iterator[tuple[int, str]]:
    """Each with its line. A `#` inside a value starts none."""
    values = []
    for token in yaml.scan(text, yaml.CBaseLoader):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark, token.end_mark
            is_a_block = token.style in ("|", ">")  # the line that opens one may end in a comment
            values.append(((start.line + 1, 0) if is_a_block else (start.line, start.column), (end.line, end.column)))
    for index, line in enumerate(text.splitlines()):
        for mark in re.finditer("#", line):
            if not any(first <= (index, mark.start()) < last for first, last in values):
                yield index + 1, line[mark.start() :].rstrip()
                break


def _inside(value: object, step: str | int) -> Any:
    if isinstance(value, dict):
        return value.get(step)
    if isinstance(value, list) and isinstance(step, int) and step < len(value):
        return value[step]
    return None


def _with(block: Any, place: Place, value: object) -> Any:
    if not place:
        return value
    step, inner = place[0], _with(_inside(block, place[0]), place[1:], value)
    if isinstance(step, str):
        return (block if isinstance(block, dict) else {}) | {step: inner}
    items = block if isinstance(block, list) else []
    return [*items[:step], inner, *items[step + 1 :]]


def _entries(block: object) -> list[tuple[Any, Any]]:
    if isinstance(block, dict):
        return list(block.items())
    return list(enumerate(block)) if isinstance(block, list) else []


def _walk(value: object, place: Place) -> Iterator[tuple[Place, object]]:
    yield place, value
    for step, inner in _entries(value):
        yield from _walk(inner, (*place, step))


def _in_order(block: object, place: Place) -> list[tuple[Any, Any]]:
    unnamed = tuple("" if depth == 1 else step for depth, step in enumerate(place))
    order = list(_BLOCKS.get(unnamed, Model).model_fields)
    return sorted(_entries(block), key=lambda entry: order.index(entry[0]) if entry[0] in order else len(order))
