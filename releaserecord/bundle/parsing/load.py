"""A file or a mapping to a model, with every problem named and placed."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from releaserecord.bundle import DEFAULT_BUNDLE, limits
from releaserecord.bundle.keys.base import FIRST, SECOND, Context, Model, UnknownKey
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.parsing import tree
from releaserecord.bundle.parsing.python_values import Frames, as_plain
from releaserecord.bundle.parsing.settings import Setting, Settings, origin_of, with_settings
from releaserecord.problems import Problem, Refusal, dotted, reading, refuse_if_any
from releaserecord.problems.keys import missing, problem

M = TypeVar("M", bound=Model)
_EXPECTED = {
    "dict_type": "must be a mapping of names to values",
    "list_type": "must be a list",
    "tuple_type": "must be a list",
    "too_short": "has too few entries",
    "too_long": "has too many entries",
    "missing": "is missing",
}


@dataclass
class Document:
    """What was read and where from, so that problems found at any later step get its file and line."""

    path: Path | None = None
    """None for a mapping."""
    parsed: tree.Tree = field(default_factory=tree.Tree)
    frames: Frames = field(default_factory=dict)
    settings: list[Setting] = field(default_factory=list)
    """The keys in `parsed` that were given apart from the file."""

    @property
    def folder(self) -> Path:
        """What the paths in it are relative to."""
        if self.path is None:
            return Path()
        return self.path.parent

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Gives each problem of a `Refusal` its file and line. This document's come first, in the order of lines."""
        try:
            yield
        except Refusal as refusal:
            located = [self._located(found) for found in dict.fromkeys(refusal.problems)]
            raise Refusal(*sorted(located, key=self._order)) from None

    def _located(self, found: Problem) -> Problem:
        if found.file and Path(found.file).name in self.frames:
            return replace(found, file=Path(found.file).name)  # its scratch folder is gone
        if found.file:
            return found
        if found.line is None and (origin := origin_of(found.place, self.settings)):
            return replace(found, file=origin)
        if self.path is None:
            return replace(found, line=None)
        return replace(found, file=str(self.path), line=found.line or self.parsed.line_of(found.place))

    def _order(self, found: Problem) -> tuple[bool, str, int]:
        is_elsewhere = found.file not in (None, str(self.path))
        return is_elsewhere, found.file or "", found.line or 0


Input = str | Path | Mapping[str, Any] | Document


def read(given: Input, settings: Settings = ()) -> Document:
    """Parses a YAML or JSON file, or takes a mapping as if it were one, and makes the settings. Raises `Refusal`."""
    document = given if isinstance(given, Document) else _parsed(given)
    if isinstance(document.parsed.value, dict):  # `validate` refuses anything else
        document.parsed.value, made = with_settings(document.parsed.value, settings, document.frames)
        document.settings += made
    return document


def _parsed(given: str | Path | Mapping[str, Any]) -> Document:
    if isinstance(given, Mapping):
        document = Document()
        with document.locating():
            data = json.dumps(as_plain(given, document.frames)).encode()
            document.parsed = tree.parse(_text_of(data, "the counted bundle"), is_json=True)
        return document
    path = Path(given)
    if path == Path(DEFAULT_BUNDLE) and not path.exists():
        fix = "`releaserecord init --from FILE` writes one from your results. If you have a bundle, give its path"
        raise Refusal(Problem("unreadable-file", f"there is no {path} in this folder", fix=fix, file=str(path)))
    document = Document(path)
    with document.locating():
        with reading(path), path.open("rb") as file:
            data = file.read(limits.BUNDLE_BYTES + 1)
        document.parsed = tree.parse(_text_of(data, "the file"), is_json=path.suffix.lower() == ".json")
    return document


def _text_of(data: bytes, what: str) -> str:
    if len(data) > limits.BUNDLE_BYTES:
        raise Refusal(Problem("over-limit", f"{what} is over the limit of 5 MB"))
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refusal(Problem("bad-encoding", "this is not UTF-8 text", fix="save it as UTF-8", line=line)) from None


def validate(
    document: Document, model: type[M], reader_options: Callable[[], Collection[str]] = tuple
) -> tuple[M, list[Problem]]:
    """The model and its problems. With problems, the model is a partial one, whose broken fields raise `Broken`.

    `reader_options` gives the keys that readers add to `rows`.
    Raises `Refusal` if the document is no mapping at all.
    """
    value = document.parsed.value
    if not isinstance(value, dict):
        fix = "give the bundle, not its rows; `releaserecord init --from FILE` writes one" if model is Bundle else None
        raise Refusal(Problem("syntax", "the file is empty, or is not a mapping of keys to values", fix=fix))
    problems = list(document.parsed.problems)
    try:
        return model.model_validate(value, context=Context(reader_options)), problems
    except ValidationError as error:
        problems += map(_as_problem, error.errors(include_url=False))
        return model.model_validate(value, context=Context(reader_options, is_partial=True)), problems


def load(given: Input, model: type[M], reader_options: Callable[[], Collection[str]] = tuple) -> M:
    """A model with no broken field. Raises `Refusal`. It applies none of the `rules`."""
    document = read(given)
    with document.locating():
        loaded, problems = validate(document, model, reader_options)
        refuse_if_any(problems)
    return loaded


def _as_problem(error: ErrorDetails) -> Problem:
    place = tuple(step for step in error["loc"] if step not in (FIRST, SECOND, "[key]"))
    if error["type"] == "extra_forbidden":
        message = f"{dotted(place[:-1]) or 'the top level'} has the unknown key `{place[-1]}`"
        fix = error["input"].fix if isinstance(error["input"], UnknownKey) else None
        return Problem("unknown-key", message, place, fix)
    if error["type"] != "problem":
        return problem("bad-value", place, _EXPECTED.get(error["type"], "has the wrong form"))
    ours = error["ctx"]
    if ours["code"] == "missing-key":
        return missing(place[:-1], str(place[-1]), ours["fix"])
    return problem(ours["code"], place, ours["message"], ours["fix"])
