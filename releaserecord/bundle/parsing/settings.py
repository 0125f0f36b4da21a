"""`--set KEY=VALUE`: a key of the bundle that is given apart from its file."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from releaserecord.bundle import limits
from releaserecord.bundle.keys.base import BLANK
from releaserecord.bundle.parsing import tree
from releaserecord.bundle.parsing.python_values import Frames, as_plain
from releaserecord.bundle.parsing.scalars import is_placeholder
from releaserecord.problems import Place, Problem, Refusal, dotted, refuse_if_any, suggest
from releaserecord.problems.keys import problem

Settings = Iterable[str] | Mapping[str, Any]
"""Texts such as `release.version=1.2`; or, from Python, a mapping of dotted keys to values."""

_KEY_AND_VALUE = re.compile(r'((?:"[^"]*"|[^="])+)=(.*)', re.DOTALL)
_STEP = re.compile(r'\[(?P<item>[0-9]{1,9})\]|\."(?P<quoted>[^"]+)"|\.(?P<name>[^."\[\]]+)')
_ITEM = re.compile("[0-9]{1,9}")
_OPENS_YAML = ("[", "{", '"', "'")


@dataclass(frozen=True)
class Setting:
    """A key that has been set."""

    key: str
    """As it was typed."""
    place: Place
    made: Place
    """The outermost block that had to be made for it, or else its own place."""


def with_settings(
    bundle: dict[str, Any], given: Settings, frames: Frames | None = None
) -> tuple[dict[str, Any], list[Setting]]:
    """A copy of the bundle's keys with each setting made in turn, and where each went. Raises `Refusal`.

    It validates nothing: the result is a bundle like any other. Frames among the values are added to `frames`.
    """
    settings = []
    for key, text, is_json in _as_texts(given, {} if frames is None else frames):
        with _about(key):
            place, made = _place_in(bundle, _steps_of(key))
            bundle = _with_value(bundle, place, _value_of(text, is_json))
        settings.append(Setting(key, place, made))
    return bundle, settings


def origin_of(place: Place, settings: list[Setting]) -> str | None:
    """The `--set` that a problem at this place is about: the last to give its value, or else to make its block."""
    gave = [one for one in settings if place[: len(one.place)] == one.place]
    made = [one for one in settings if place[: len(one.made)] == one.made]
    if responsible := gave or made:
        return _origin(responsible[-1].key)
    return None


def _origin(key: str) -> str:
    return f"--set {key}"


@contextmanager
def _about(key: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(*(replace(found, file=_origin(key), line=None) for found in refusal.problems)) from None


def _as_texts(given: Settings, frames: Frames) -> Iterator[tuple[str, str, bool]]:
    """Each key, its value as a document, and whether that is JSON."""
    if isinstance(given, Mapping):
        for key, value in given.items():
            yield str(key), json.dumps(as_plain(value, frames)), True
        return
    for typed in [given] if isinstance(given, str) else given:
        key, value = _split(typed)
        if value.startswith(_OPENS_YAML):
            yield key, value, False
        else:  # text is taken whole, where YAML would drop the end of `Fixes #12`
            yield key, json.dumps(value), True


def _split(typed: str) -> tuple[str, str]:
    """What is not a KEY=VALUE is never quoted, as it may be a secret in the wrong place."""
    found = _KEY_AND_VALUE.fullmatch(typed)
    if found is None:
        fix = "write it as `--set release.version=1.2`, with no space around the `=`"
        raise Refusal(Problem("syntax", "this is not a KEY=VALUE", fix=fix, file="--set"))
    try:
        typed.encode()
    except UnicodeEncodeError:
        raise Refusal(Problem("bad-encoding", "this is not UTF-8 text", fix="give it in UTF-8", file="--set")) from None
    return found[1].strip(), found[2].strip()


def _value_of(text: str, is_json: bool) -> object:
    try:
        parsed = tree.parse(text, is_json)
    except Refusal as refusal:
        fix = "close each bracket and quote. Text that starts with one needs quotes, as in `--set 'KEY=\"[beta] 2\"'`"
        raise Refusal(*(replace(found, fix=fix) for found in refusal.problems)) from None
    refuse_if_any(parsed.problems)
    if parsed.value == "":  # or a shell's variable that was never set would remove a key in silence
        raise Refusal(Problem("placeholder", "the value is empty", fix="give one; to remove the key, set it to `null`"))
    return parsed.value


def _steps_of(key: str) -> list[str | int]:
    path = f".{key}"
    found = list(_STEP.finditer(path))
    if "".join(step[0] for step in found) != path or len(found) > limits.DEPTH:
        fix = 'write it as `release.version`, `evaluations.main.gates[0].at_most` or `release.details."a.b"`'
        raise Refusal(Problem("syntax", "this is not the path of a key", fix=fix))
    return [int(step["item"]) if step["item"] else (step["quoted"] or step["name"]).strip() for step in found]


def _place_in(bundle: dict[str, Any], steps: list[str | int]) -> tuple[Place, Place]:
    """Where the steps lead, and the first part of that way which the bundle lacks."""
    place: Place = ()
    block: Any = bundle
    while steps:
        if isinstance(block, list):
            index = _index_in(block, steps[0], place)
            place, steps = (*place, index), steps[1:]
            block = block[index] if index < len(block) else None
        elif isinstance(block, dict):
            name, steps = _name_in(block, steps, place)
            place, block = (*place, name), block.get(name)
        elif block is None or block in BLANK or is_placeholder(block):
            break
        else:
            fix = f"set the whole of it, as in `--set '{dotted(place)}={{…}}'`, or `[…]` for a list"
            raise Refusal(problem("bad-value", place, f"is one value, so it has no `{steps[0]}`", fix))
    for count, step in enumerate(steps):
        if isinstance(step, int):
            _index_in([], step, (*place, *steps[:count]))
    return (*place, *steps), place


def _index_in(items: list[object], step: str | int, place: Place) -> int:
    """The number after the last item's adds one."""
    if _ITEM.fullmatch(str(step)) and int(step) <= len(items):
        return int(step)
    fix = f"items are numbered from 0, and `{dotted((*place, len(items)))}` adds one"
    raise Refusal(problem("unknown-key", place, f"is a list of {len(items):,}, with no item `{step}`", fix))


def _name_in(block: dict[str, Any], steps: list[str | int], place: Place) -> tuple[str, list[str | int]]:
    """The longest name that the block has among the first steps, so that its dots need no quotes; and the rest."""
    for count in range(len(steps), 0, -1):
        name = dotted((str(steps[0]), *steps[1:count]))
        if name in block:
            return name, steps[count:]
    if place == ("evaluations",) and block and len(steps) > 1:  # one key makes no evaluation, so the name is misspelt
        raise Refusal(problem("unknown-key", place, f"has no `{name}`", suggest(name, block)))
    return name, steps[1:]


def _with_value(block: Any, place: Place, value: object) -> Any:
    """Each block on the way is copied, as a YAML alias may share it with another place."""
    if not place:
        return value
    step, rest = place[0], place[1:]
    if not rest and value in BLANK and isinstance(block, dict) and step in block:
        return {key: kept for key, kept in block.items() if key != step}
    if isinstance(step, int):
        items = block if isinstance(block, list) else []
        before = items[step] if step < len(items) else None
        return [*items[:step], _with_value(before, rest, value), *items[step + 1 :]]
    keys = block if isinstance(block, dict) else {}
    return keys | {step: _with_value(keys.get(step), rest, value)}
