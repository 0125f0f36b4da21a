"""A file or a mapping to a model, with every problem named and placed."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from releaserecord.bundle import limits, tree
from releaserecord.bundle.base import FIRST, SALVAGE, SECOND, Model
from releaserecord.bundle.checks import cross_check
from releaserecord.bundle.checks.common import missing
from releaserecord.bundle.model import Bundle
from releaserecord.problems import Problem, Refusal, dotted, reading, refuse_if_any

M = TypeVar("M", bound=Model)
Input = str | Path | Mapping[str, Any]
_EXPECTED = {
    "dict_type": "must be a mapping of names to values",
    "list_type": "must be a list",
    "tuple_type": "must be a list",
    "too_short": "has too few entries",
    "too_long": "has too many entries",
    "missing": "is missing",
}


@dataclass
class Source:
    """Where a document came from, so that problems found at any later step get its file and line."""

    path: Path | None = None
    parsed: tree.Tree = field(default_factory=tree.Tree)

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()

    @contextmanager
    def locating(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            raise Refusal(*self._locate(refusal.problems)) from None

    def _locate(self, problems: Iterable[Problem]) -> list[Problem]:
        name = str(self.path) if self.path else None
        located = [
            problem
            if problem.file
            else replace(
                problem, file=name, line=(problem.line or self.parsed.line_of(problem.place)) if name else None
            )
            for problem in dict.fromkeys(problems)
        ]
        return sorted(located, key=lambda problem: (problem.file != name, problem.file or "", problem.line or 0))


def read(given: Input) -> Source:
    source = Source(None if isinstance(given, Mapping) else Path(given))
    with source.locating():
        if source.path:
            with reading(source.path), source.path.open("rb") as file:
                data = file.read(limits.BUNDLE_BYTES + 1)
        else:
            data = json.dumps(given, default=_plain).encode()
        if len(data) > limits.BUNDLE_BYTES:
            what = "the file" if source.path else "the counted bundle"
            raise Refusal(Problem("over-limit", f"{what} is over the limit of 5 MB"))
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise Refusal(
                Problem("bad-encoding", "this is not UTF-8 text", fix="save it as UTF-8", line=line)
            ) from None
        source.parsed = tree.parse(text, is_json=source.path is None or source.path.suffix.lower() == ".json")
    return source


def _plain(value: object) -> object:
    return dict(value) if isinstance(value, Mapping) else str(value)


def validate(source: Source, model: type[M]) -> tuple[M, list[Problem]]:
    """The model and its problems. With problems, the model is a salvaged one, whose broken fields raise `Broken`."""
    value = source.parsed.value
    if not isinstance(value, dict):
        fix = "give the bundle, not its rows; `releaserecord init --from FILE` writes one" if model is Bundle else None
        raise Refusal(Problem("syntax", "the file is empty, or is not a mapping of keys to values", fix=fix))
    try:
        return model.model_validate(value), list(source.parsed.problems)
    except ValidationError as error:
        problems = [*source.parsed.problems, *map(_problem, error.errors(include_url=False))]
        return model.model_validate(value, context=SALVAGE), problems


def load(given: Input, model: type[M]) -> M:
    source = read(given)
    with source.locating():
        loaded, problems = validate(source, model)
        refuse_if_any(problems)
    return loaded


def load_counted(counted: Mapping[str, Any]) -> Bundle:
    """Typed counts and counted rows meet here, and pass the same checks and limits."""
    bundle = load(counted, Bundle)
    refuse_if_any(cross_check(bundle))
    return bundle


def _problem(error: ErrorDetails) -> Problem:
    place = tuple(step for step in error["loc"] if step not in (FIRST, SECOND, "[key]"))
    if error["type"] == "extra_forbidden":
        message = f"{dotted(place[:-1]) or 'the top level'} has the unknown key `{place[-1]}`"
        return Problem("unknown-key", message, place, error["input"])
    if error["type"] != "problem":
        return Problem("bad-value", f"{dotted(place)} {_EXPECTED.get(error['type'], 'has the wrong form')}", place)
    found = error["ctx"]
    if found["code"] == "missing-key":
        return missing(place[:-1], str(place[-1]), found["fix"])
    return Problem(found["code"], f"{dotted(place)} {found['message']}", place, found["fix"])
