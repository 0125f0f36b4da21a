"""Readers that turn a harness's log into ordinary rows. None imports its harness, and none pools separate runs."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from releaserecord.evidence.files import refusal
from releaserecord.problems import Problem, Refusal, quoted


class SeveralRuns(Refusal):
    """Carries the choices, so that `init` can offer them."""

    def __init__(self, path: Path, key: str, choices: Collection[str]) -> None:
        message = f"{path.name} holds more than one {key}, and they are never pooled: {quoted(sorted(choices), 40)}"
        super().__init__(Problem("several-runs", message, fix=f"pick one with `rows.{key}`", file=str(path)))
        self.key, self.choices = key, sorted(choices)


def check_choice(path: Path, key: str, chosen: str | None, choices: Collection[str]) -> None:
    if chosen is None and len(choices) > 1:
        raise SeveralRuns(path, key, choices)
    if chosen is not None and chosen not in choices:
        message = f"`{chosen}` does not pick one {key} of {path.name}, which has {quoted(sorted(choices), 40)}"
        raise refusal("several-runs", path, message, f"pick one with `rows.{key}`")


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def whole_number(value: object) -> int | None:
    return int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 20 else None
