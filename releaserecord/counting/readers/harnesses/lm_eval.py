"""lm-evaluation-harness sample files, from version 0.4.3."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from releaserecord.counting.files import open_text, refusal
from releaserecord.counting.readers.harnesses.harness import (
    check_choice,
    chosen_for,
    dig,
    extent_of,
    text_at,
    whole_number,
)
from releaserecord.counting.readers.json.shapes import is_named_as_json
from releaserecord.counting.readers.json.values import JsonFile, JsonObject, Placed
from releaserecord.counting.readers.loaded import Run
from releaserecord.counting.readers.reader import Job, MappingRow, Option, Reader
from releaserecord.problems import Problem
from releaserecord.text import fold

_FILE_NAME = re.compile(r"samples_(?P<task>.+)_(?P<time>(?P<day>\d{4}-\d\d-\d\d)T[\d.-]+)\.jsonl?(\.gz)?")
_SIGNS = ('"doc_hash"', '"filtered_resps"', '{"doc_id": 0, "doc":')
_NOT_METRICS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}
_MUTUAL_INFORMATION = "acc_mutual_info"
_LATEST_SECONDS = 10**10
_WHERE_LOWER_IS_BETTER = {"1": "wrong", "true": "wrong", "0": "right", "false": "right"}

_METRIC = Option("metric", "lm-evaluation-harness: the metric that is the outcome.")
_FILTER = Option("filter", "lm-evaluation-harness: the filter.")


@dataclass(frozen=True)
class _Results:
    """What a run's results file says about one task. Each default means that it does not say."""

    file_name: str = ""
    model: str = ""
    date: str = ""
    samples: int | None = None
    set_size: int | None = None
    has_limit: bool = False
    higher_is_better: JsonObject | None = None
    """By metric."""


def _recognises(path: Path, start: str) -> bool:
    """Raises Refusal for a run's folder or its results file, which people give in place of the samples."""
    if path.is_dir() or path.name.startswith("results_"):
        folder = path if path.is_dir() else path.parent
        samples = sorted(folder.glob("samples_*.json*"))
        if samples:
            fix = f"give one of its samples files, such as {samples[0].name}"
            raise refusal("unsupported-log", path, "lm-evaluation-harness keeps each request in a samples file", fix)
    return is_named_as_json(path) and any(sign in start for sign in _SIGNS)


def _read(job: Job) -> Iterator[MappingRow]:
    chosen = chosen_for(job, _METRIC)
    results = _results_beside(job)
    metrics: dict[str, None] = {}
    count = last_doc_id = 0
    lower_is_better = False
    for line, sample in _samples_of_one_filter(job):
        count += 1
        last_doc_id = max(last_doc_id, whole_number(sample["doc_id"]) or 0)
        metrics.update(dict.fromkeys(_metrics(sample)))
        metric = chosen or next(iter(metrics), "")
        lower_is_better = dig(results.higher_is_better, metric) is False
        if lower_is_better:
            sample[metric] = _WHERE_LOWER_IS_BETTER.get(fold(str(sample.get(metric))), sample.get(metric))
        row = sample | {"id": sample["doc_id"], "outcome": sample.get(metric)}
        confidence = _confidence(sample, metric)
        if confidence is not None:
            row["score"] = repr(confidence)
        yield line, row
    if count:
        check_choice(job, _METRIC, metrics)
    job.run = replace(_run(job.path, results, count, last_doc_id), lower_is_better=lower_is_better)


def _samples_of_one_filter(job: Job) -> Iterator[Placed]:
    """A file holds each document once for each filter."""
    chosen = chosen_for(job, _FILTER)
    filters: dict[str, None] = {}
    unfiltered: set[str] = set()
    for line, sample in _samples(job):
        if "filter" in sample:
            filters[str(sample["filter"])] = None
            if sample["filter"] == (chosen or next(iter(filters))):
                yield line, sample
            continue
        doc_id = str(sample["doc_id"])
        if doc_id in unfiltered:
            message = f"doc_id {doc_id} is repeated, and files from before 0.4.7 do not say which filter a row is for"
            raise refusal("unsupported-log", job.path, message, line=line)
        unfiltered.add(doc_id)
        yield line, sample
    if filters:
        check_choice(job, _FILTER, filters)


def _samples(job: Job) -> Iterator[Placed]:
    with open_text(job.path, job.table.encoding) as file:
        for line, sample in JsonFile(file, job.path).objects():
            if not {"doc_id", "doc", "doc_hash"} <= sample.keys():
                message = f"{job.path.name} is not a samples file of lm-evaluation-harness 0.4.3 or later"
                raise refusal("unsupported-log", job.path, message, line=line)
            yield line, sample


def _metrics(sample: JsonObject) -> list[str]:
    """Newer files list their metrics. In older ones, they are the fields that are nothing else."""
    listed = sample.get("metrics")
    names = map(str, listed if isinstance(listed, list) else sample)
    return [name for name in names if name not in _NOT_METRICS and not name.endswith("_hash")]


def _confidence(sample: JsonObject, metric: str) -> float | None:
    """For multiple choice: the softmax of the option that the metric takes as chosen."""
    likelihoods = _log_likelihoods(sample)
    unconditional: list[float] = []
    if _MUTUAL_INFORMATION in sample:
        # Each option is then scored a second time, without the question.
        options = len(likelihoods) // 2
        likelihoods, unconditional = likelihoods[:options], likelihoods[options:]
    if len(likelihoods) < 2:
        return None
    compared = likelihoods
    if metric == "acc_norm":
        compared = [likelihood / _option_length(sample, option) for option, likelihood in enumerate(likelihoods)]
    elif metric == _MUTUAL_INFORMATION and unconditional:
        compared = [given - alone for given, alone in zip(likelihoods, unconditional, strict=False)]
    chosen = compared.index(max(compared))
    highest = max(likelihoods)
    weights = [math.exp(likelihood - highest) for likelihood in likelihoods]
    return weights[chosen] / sum(weights)


def _log_likelihoods(sample: JsonObject) -> list[float]:
    """One for each option, or none if the task is not multiple choice."""
    responses = sample.get("filtered_resps")
    if not isinstance(responses, list) or not all(isinstance(response, list) for response in responses):
        return []
    try:
        return [float(response[0]) for response in responses]
    except (IndexError, TypeError, ValueError):
        return []


def _option_length(sample: JsonObject, option: int) -> int:
    text = str(dig(sample, "arguments", f"gen_args_{option}", "arg_1"))
    return max(1, len(text.removeprefix(" ")))


def _results_beside(job: Job) -> _Results:
    """What the results file with the same timestamp says, if there is one."""
    path = job.path
    name = _FILE_NAME.fullmatch(path.name)
    if not name:
        return _Results()
    found = _Results(date=name["day"])
    for beside in sorted(path.parent.glob(f"*{name['time']}.json")):
        if beside.name.startswith("samples_") or found.samples is not None:
            continue
        job.engine.read_beside.setdefault(path, []).append(beside)
        with open_text(beside, None) as file:
            results = JsonFile(file, beside).next_object()
        found = _Results(
            file_name=beside.name,
            model=text_at(results, "model_name"),
            date=_date(results) or name["day"],
            samples=whole_number(dig(results, "n-samples", name["task"], "effective")),
            set_size=whole_number(dig(results, "n-samples", name["task"], "original")),
            has_limit=bool(dig(results, "config", "limit")),
            higher_is_better=dig(results, "higher_is_better", name["task"]),
        )
    return found


def _run(path: Path, results: _Results, count: int, last_doc_id: int) -> Run:
    """Raises Refusal if the results file gives another number of samples."""
    if results.samples not in (None, count):
        message = (
            f"{path.name} holds {count:,} samples, but {results.file_name} says that the run had {results.samples:,}"
        )
        raise refusal("incomplete-log", path, message)
    extent = extent_of(count, results.set_size)
    # Documents are numbered from 0, and only `--samples` picks some from among the others.
    were_picked = extent == "part" and not results.has_limit
    unfinished = None
    if count <= last_doc_id and not were_picked:
        message = f"{path.name} holds {count:,} samples, but its `doc_id`s show a run of at least {last_doc_id + 1:,}"
        unfinished = Problem("incomplete-log", message, file=str(path))
    return Run(results.model, results.date, extent, results.set_size, unfinished=unfinished)


def _date(results: JsonObject) -> str | None:
    seconds = whole_number(text_at(results, "date").partition(".")[0])
    if not seconds or seconds >= _LATEST_SECONDS:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat()


READER = Reader(
    "lm_eval",
    _read,
    recognises=_recognises,
    is_harness=True,
    options=(_METRIC, _FILTER),
    slice_prefixes=("doc.", "metadata."),
)
