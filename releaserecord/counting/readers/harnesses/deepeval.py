"""A test run of DeepEval: `.latest_test_run.json`, or a file from its results folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.files import open_text, refusal, start_of
from releaserecord.counting.readers.harnesses.harness import (
    Totals,
    dig,
    keys_in_report,
    list_at,
    model_names,
    run_by_totals,
    text_at,
    whole_number,
)
from releaserecord.counting.readers.json.values import JsonFile, JsonObject
from releaserecord.counting.readers.loaded import Run, header_key
from releaserecord.counting.readers.reader import Job, MappingRow, Reader

_WRAPPER = "testRunData"
_CASES = "testCases"
_CONVERSATIONS = "conversationalTestCases"
_METRICS = ("metricsData", "metricsMetadata")
"""Their name now, and in early versions."""
_PARTS_OF_A_CASE = re.compile("trace|turns|messages|testCases|.*Spans")
"""These may have metrics of their own."""


def _recognises(path: Path, start: str) -> bool:
    keys = keys_in_report(path, start, _CASES, _CONVERSATIONS, *_METRICS, _WRAPPER, "actualOutput")
    if not keys & {_CASES, _CONVERSATIONS}:
        return False
    return bool(keys & {_CONVERSATIONS, *_METRICS}) or keys >= {_WRAPPER, "actualOutput"}


def _read(job: Job) -> Iterator[MappingRow]:
    outcome_column = _outcome_column(job)
    keeps_metrics = any(header_key(name).startswith("metrics") for name in job.wanted.columns.values())
    names = _Names()
    judges: defaultdict[str, set[str]] = defaultdict(set)
    summary: JsonObject = {}
    successes: Counter[object] = Counter()
    for number, case in enumerate(_cases(job, summary), 1):
        metrics = list(_metrics(case))
        for metric in metrics:
            judges[_name(metric)].update(model_names(metric.get("evaluationModel")))
            if metric.get("error"):
                metric.update(success=None, score=None)
        successes[case.get("success") is True] += 1
        case["success"] = _outcome(case, metrics)
        row = {key: value for key, value in case.items() if keeps_metrics or key not in _METRICS}
        if outcome_column == "outcome":
            row["outcome"] = case["success"]
        yield number, row | names.of(case) | _metric_columns(metrics)
    found = Totals(successes.total(), successes[False])
    run = run_by_totals(job.path, found, _declared(summary))
    job.run = _with_judges(run, judges, outcome_column if job.wanted.needs_outcome else "")


def _outcome_column(job: Job) -> str:
    """A bundle that has `records`, or compares with a label, says for itself what is right. It may then name none."""
    assert isinstance(job.table, Rows)
    outcome = header_key(job.wanted.columns.get("r_outcome", "outcome"))
    names_a_label = header_key(job.wanted.columns.get("r_label", "label")) != "label"
    if outcome == "outcome" and (job.table.records or names_a_label):
        return ""
    return outcome


def _cases(job: Job, summary: JsonObject) -> Iterator[JsonObject]:
    """Those of both lists, whichever one `records` names. By the end, `summary` has the rest of the run."""
    place = _place_of_run(job)
    with open_text(job.path, job.table.encoding) as text:
        file = JsonFile(text, job.path)
        for _ in file.go_to(place) if place else [None]:
            for _, case in file.objects_under((_CASES,), summary):
                yield _checked(job.path, case) | {"conversational": False}
        file.refuse_more()
    for case in list_at(summary, _CONVERSATIONS):
        yield _checked(job.path, case) | {"conversational": True}


def _place_of_run(job: Job) -> str:
    """The dotted path to the object that holds the lists of cases. Empty if that is the whole file."""
    assert isinstance(job.table, Rows)
    if not job.table.records:
        return _WRAPPER if keys_in_report(job.path, start_of(job.path, job.table.encoding), _WRAPPER) else ""
    place, _, key = job.table.records.rpartition(".")
    if key not in (_CASES, _CONVERSATIONS):
        message = f"{job.path.name} is a run of DeepEval, whose cases are not at `{job.table.records}`"
        raise refusal("no-rows", job.path, message, f"leave out `records`, or give the path to its `{_CASES}`")
    return place


def _checked(path: Path, case: object) -> JsonObject:
    if not isinstance(case, dict) or not isinstance(case.get("success"), bool | None):
        message = f"{path.name} has a case that is not as DeepEval writes one, with a `success` of true or false"
        raise refusal("unsupported-log", path, message, "give the file as DeepEval saved it")
    return case


def _metrics(case: object) -> Iterator[JsonObject]:
    """Its own, and those of its turns and its trace."""
    for key, value in case.items() if isinstance(case, dict) else ():
        if key in _METRICS:
            yield from (metric for metric in list_at(value) if isinstance(metric, dict))
        elif isinstance(value, list | dict) and _PARTS_OF_A_CASE.fullmatch(key):
            for part in value if isinstance(value, list) else [value]:
                yield from _metrics(part)


def _name(metric: JsonObject) -> str:
    return text_at(metric, "name") or text_at(metric, "metric")


def _outcome(case: JsonObject, metrics: list[JsonObject]) -> object:
    """DeepEval fails a case whose judge crashed. It is known to be wrong only if another metric failed it."""
    if any(metric.get("error") for metric in metrics):
        return False if any(metric.get("success") is False for metric in metrics) else None
    if case.get("success") and not metrics and any(key in case for key in _METRICS):
        return None  # every metric was skipped, so nothing judged it
    return case.get("success")


def _metric_columns(metrics: list[JsonObject]) -> JsonObject:
    """`passed.NAME` and `score.NAME`. Metrics that share a name must all pass, and have no one score."""
    by_name: defaultdict[str, list[JsonObject]] = defaultdict(list)
    for metric in metrics:
        by_name[_name(metric)].append(metric)
    columns: JsonObject = {}
    for name, namesakes in by_name.items():
        columns[f"passed.{name}"] = _all_passed(namesakes)
        columns[f"score.{name}"] = namesakes[0].get("score") if len(namesakes) == 1 else None
    return columns


def _all_passed(metrics: list[JsonObject]) -> bool | None:
    verdicts = [metric.get("success") for metric in metrics]
    if False in verdicts:
        return False
    return True if all(verdict is True for verdict in verdicts) else None


class _Names:
    """Under pytest, many cases may have one test's name. Those that also ask the same thing are repeats."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()
        self._groups: dict[tuple[str, str], str] = {}

    def of(self, case: JsonObject) -> dict[str, str]:
        """The next case's `id` and `group`."""
        name = text_at(case, "name") or "case"
        self._uses[name] += 1
        own = name if self._uses[name] == 1 else f"{name}#{self._uses[name]}"
        asked = repr([case.get(key) for key in ("input", "context", "scenario")] + list_at(case, "turns")[:1])
        return {"id": own, "group": self._groups.setdefault((name, asked), own)}


def _declared(summary: JsonObject) -> Totals | None:
    """DeepEval adds these once the run has ended."""
    passed, failed = (whole_number(dig(summary, key)) for key in ("testPassed", "testFailed"))
    if passed is None or failed is None:
        return None
    return Totals(passed + failed, failed)


def _with_judges(run: Run, judges: dict[str, set[str]], outcome_column: str) -> Run:
    every_judge = ", ".join(sorted(set().union(*judges.values())))
    of_columns = dict.fromkeys(("outcome", "success"), every_judge)
    for name, models in judges.items():
        of_columns |= {f"{start}.{name}": ", ".join(sorted(models)) for start in ("passed", "score", *_METRICS)}
    # A column such as `metricsData.0.success` may be any metric's.
    of_columns |= dict.fromkeys(_METRICS, every_judge)
    run = replace(run, column_judges=of_columns)
    return replace(run, judge=run.judge_of(outcome_column))


READER = Reader(
    "deepeval",
    _read,
    recognises=_recognises,
    needs_no_format=True,
    is_harness=True,
    unit="case",
    slice_prefixes=("additionalMetadata.", "metadata.", "conversational"),
)
