"""What the readers of harnesses' logs share. None imports its harness, and none pools separate runs."""

import re
from collections.abc import Collection
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.files import refusal, suffix_of
from releaserecord.counting.readers.loaded import Run
from releaserecord.counting.readers.reader import Job, Option
from releaserecord.counting.readers.unusable import EXPORT_ALL
from releaserecord.problems import Problem, quoted
from releaserecord.record.counted.reading import Extent

_MOST_DIGITS = 19
_PATH_OR_ADDRESS = re.compile(r"(^|[:/])[/~.]|\\")
_NUMBER = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?([eE][-+]?[0-9]{1,3})?")


def chosen_for(job: Job, option: Option) -> str | None:
    """What the bundle gives for an option. A harness's reader is never given a queue's log."""
    assert isinstance(job.table, Rows)
    return job.table.option(option.key)


def check_choice(job: Job, option: Option, choices: Collection[str]) -> None:
    """Raises Refusal unless what the bundle chose is among the choices, or it chose none and there is at most one."""
    chosen = chosen_for(job, option)
    if chosen is None:
        check_only_one(job, option, choices)
    elif chosen not in choices:
        listed = quoted(sorted(choices), 40)
        message = f"`{chosen}` does not pick one {option.key} of {job.path.name}, which has {listed}"
        raise refusal("several-runs", job.path, message, f"pick one with `rows.{option.key}`")


def check_only_one(job: Job, option: Option, choices: Collection[str]) -> None:
    """Raises Refusal if several choices are left. `init` is told of them instead, and so a reader reads just one."""
    if len(choices) <= 1:
        return
    job.choices[option.key] = sorted(choices)
    if not job.wanted.takes_any_run:
        listed = quoted(sorted(choices), 40)
        message = f"{job.path.name} holds more than one {option.key}, and they are never pooled: {listed}"
        raise refusal("several-runs", job.path, message, f"pick one with `rows.{option.key}`")


def stopped_early(path: Path, found: int, planned: int, unit: str, fix: str | None = None) -> Problem:
    """The problem of a log that holds less than its run set out to do."""
    message = f"{path.name} holds {found:,} {unit}, but the run was to have {planned:,}"
    return Problem("incomplete-log", message, fix=fix, file=str(path))


class Totals(NamedTuple):
    """How many cases a report has, or says that it has."""

    cases: int
    failed: int


def run_by_totals(path: Path, found: Totals, declared: Totals | None) -> Run:
    """What a report's own totals show of whether every case is still in it. Raises Refusal if none is."""
    if declared is None:
        return Run(extent="unknown")
    if found.cases < declared.cases and not found.cases:
        message = f"{path.name} has a summary of {declared.cases:,} cases, with none of the cases themselves"
        raise refusal("no-rows", path, message, EXPORT_ALL)
    if found.cases < declared.cases and found.failed >= found.cases:
        message = f"{path.name} holds only the failures: {found.cases:,} of its {declared.cases:,} cases"
    elif found.cases < declared.cases:
        message = f"{path.name} holds {found.cases:,} of the {declared.cases:,} cases that it declares"
    elif found.failed < declared.failed:
        message = f"{path.name} holds {found.failed:,} of the {declared.failed:,} failures and errors that it declares"
    else:
        return Run(extent="whole")
    fix = f"give the report as the run wrote it; if it leaves some out, {EXPORT_ALL}, and any that were skipped"
    return Run(extent="part", unfinished=Problem("incomplete-log", message, fix=fix, file=str(path)))


def keys_in_report(path: Path, start: str, *keys: str) -> set[str]:
    """Those of the keys that are in the start of a file, if it is one JSON object."""
    if suffix_of(path) in (".jsonl", ".ndjson") or not start.lstrip().startswith("{"):
        return set()
    return {key for key in keys if re.search(rf'"{key}"\s*:', start)}


def extent_of(items: int, set_size: int | None) -> Extent:
    """Whether a finished run of so many items covers a data set, whose size the log may not give."""
    if set_size is None:
        return "unknown"
    if items < set_size:
        return "part"
    return "whole"


def dig(value: Any, *keys: str) -> Any:
    """The value under nested keys, or None if the log has another shape."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def list_at(value: Any, *keys: str) -> list[Any]:
    """The list under nested keys, which is empty if there is none."""
    found = dig(value, *keys)
    return found if isinstance(found, list) else []


def text_at(value: Any, *keys: str) -> str:
    """The value under nested keys as text, which is empty if there is none."""
    return str(dig(value, *keys) or "")


def whole_number(value: object) -> int | None:
    """The number that a JSON value spells, if it is a whole one."""
    if isinstance(value, str) and value.isdecimal() and len(value) <= _MOST_DIGITS:
        return int(value)
    return None


def number(value: object) -> Decimal | None:
    """The finite number that a JSON value spells, if it is one."""
    if _NUMBER.fullmatch(str(value)):
        return Decimal(str(value))
    return None


def model_names(value: object) -> list[str]:
    """The models in a setting, which may be a name, a model's own settings, or a list of those.

    Only names are taken, as the other settings may hold keys. Of a path or an address, only the last part is.
    """
    if isinstance(value, list):
        return [name for item in value for name in model_names(item)]
    if isinstance(value, dict):
        return model_names(value.get("id") or value.get("model") or value.get("name") or value.get("text"))
    if not isinstance(value, str) or not value:
        return []
    return [_without_place(value)]


def _without_place(name: str) -> str:
    if not _PATH_OR_ADDRESS.search(name):
        return name
    without_query = name.partition("?")[0].rstrip("/")
    return re.split(r"[/\\@]", without_query)[-1] or "an unnamed model"
