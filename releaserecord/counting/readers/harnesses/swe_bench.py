"""The report that a run of SWE-bench ends with, which lists the instances by what became of them."""

from collections.abc import Iterator
from pathlib import Path

from releaserecord.counting.files import open_text, refusal
from releaserecord.counting.readers.harnesses.harness import keys_in_report, stopped_early, whole_number
from releaserecord.counting.readers.json.values import JsonFile, JsonObject
from releaserecord.counting.readers.loaded import Run
from releaserecord.counting.readers.reader import Job, MappingRow, Reader
from releaserecord.problems import quoted

_OUTCOMES = {
    "resolved": "right",
    "unresolved": "wrong",
    "empty_patch": "escalated",
    "error": "errored",
    "incomplete": "errored",
}
"""Each has its list, such as `resolved_ids`, and may have its count, such as `resolved_instances`."""
_THE_REPORT = "give the report as SWE-bench's `run_evaluation` wrote it, as MODEL.RUN_ID.json"


def _recognises(path: Path, start: str) -> bool:
    keys = keys_in_report(path, start, "total_instances", "resolved_instances", "resolved_ids", "unresolved_ids")
    return len(keys) > 1


def _read(job: Job) -> Iterator[MappingRow]:
    with open_text(job.path, job.table.encoding) as text:
        file = JsonFile(text, job.path)
        report = file.next_object()
        file.refuse_more()
    statuses = _statuses(job.path, report)
    job.run = _run(job.path, report, len(statuses))
    for number, (instance, status) in enumerate(statuses.items(), 1):
        repository = instance.rpartition("-")[0].replace("__", "/")
        yield number, {"id": instance, "outcome": _OUTCOMES[status], "repo": repository}


def _statuses(path: Path, report: JsonObject) -> dict[str, str]:
    """For each instance: the list that holds it. Raises Refusal unless that is one list."""
    if "resolved_ids" not in report:
        message = f"{path.name} is a summary of a SWE-bench run: it has counts, but no `resolved_ids`"
        raise refusal("no-rows", path, message, f"{_THE_REPORT}; or type the summary's numbers under `counts`")
    statuses: dict[str, str] = {}
    for status in _OUTCOMES:
        for instance in _listed(path, report, status):
            if instance in statuses:
                message = f"{quoted([instance])} is in `{statuses[instance]}_ids`, and again in `{status}_ids`"
                raise refusal("counts-disagree", path, message, _THE_REPORT)
            statuses[instance] = status
    return statuses


def _listed(path: Path, report: JsonObject, status: str) -> list[str]:
    instances = report.get(f"{status}_ids", [])
    if not isinstance(instances, list) or not all(isinstance(instance, str) for instance in instances):
        raise refusal("unsupported-log", path, f"`{status}_ids` is not a list of ids", _THE_REPORT)
    declared = whole_number(report.get(f"{status}_instances"))
    if declared is not None and declared != len(instances):
        message = f"`{status}_instances` is {declared:,}, but `{status}_ids` lists {len(instances):,}"
        raise refusal("counts-disagree", path, message, _THE_REPORT)
    return instances


def _run(path: Path, report: JsonObject, listed: int) -> Run:
    total = whole_number(report.get("total_instances"))
    if total is None:
        return Run(extent="unknown")
    if listed > total:
        message = f"`total_instances` is {total:,}, but the lists hold {listed:,}"
        raise refusal("counts-disagree", path, message, _THE_REPORT)
    if listed < total:
        fix = "add the others to `incomplete_ids`, which count as errored; to test a part, run with `--instance_ids`"
        return Run(extent="part", set_size=total, unfinished=stopped_early(path, listed, total, "instances", fix))
    return Run(extent="whole", set_size=total)


READER = Reader(
    "swe_bench",
    _read,
    recognises=_recognises,
    needs_no_format=True,
    is_harness=True,
    unit="instance",
    slice_prefixes=("repo",),
)
