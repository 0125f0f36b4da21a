"""Names the files that people give in place of their results: summaries, logs of events, and parts of a run."""

import re
from pathlib import Path

from releaserecord.bundle.keys.rows import Rows
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import header_key
from releaserecord.problems import Refusal, quoted

EXPORT_ALL = "export every request of the test, with the right answers too"
_FAILURES = re.compile(
    r"(.*[ .-])?(failures|failed|failing|fails|errors|mistakes|misclassified|incorrect|wrong)"
    r"([ .-]?(only|cases|tests|rows|examples|samples|answers))?"
)
_ROWS_OR_COUNTS = (
    "give the file that has a row for each request; or type the numbers under `counts`, in place of `rows`"
)
_EVALS_SPEC = re.compile(r'\s*\{\s*"spec"\s*:\s*\{.*"eval_name"')
_LM_EVAL_RESULTS = re.compile(r'\s*\{\s*"results"\s*:\s*\{')
_LM_EVAL_SIGNS = re.compile(r'"(\w+_stderr,[\w-]+|n-shot|n-samples|group_subtasks)"\s*:')


def is_named_for_failures(name: str) -> bool:
    """Whether a file's name, without its suffixes, or a list's key says that it holds what went wrong."""
    return _FAILURES.fullmatch(header_key(name)) is not None


def refuse_if_known(path: Path, start: str, rows: Rows) -> None:
    """Raises Refusal if the start of a file shows that its rows, as the bundle reads them, are not requests."""
    if _LM_EVAL_RESULTS.match(start) and _LM_EVAL_SIGNS.search(start):
        message = f"{path.name} is the results file of lm-evaluation-harness: a summary, with no row for any request"
        fix = (
            "give its `samples_TASK_….jsonl`, with `format: lm_eval`; if there is none, run again with `--log_samples`"
        )
        raise refusal("no-rows", path, message, fix)
    if _EVALS_SPEC.match(start) and "type" not in map(header_key, rows.where):
        message = f"{path.name} is a log of OpenAI Evals, which mixes each request's result with other events"
        fix = (
            """keep only the results, as with `grep '"type": "match"' LOG > matches.jsonl`, and read that file with """
            "`columns: {id: sample_id, outcome: data.correct}`; a model-graded eval has them as `metrics` events"
        )
        raise refusal("unsupported-log", path, message, fix)


def is_frame_of_traces(header: list[str]) -> bool:
    """MLflow rebuilds its results from the traces that were stored, and says nothing of those that were not."""
    return "trace_id" in header and any(name.endswith("/value") or name == "assessments" for name in header)


def summary(path: Path, keys: list[str]) -> Refusal:
    """For a file that is one object of figures."""
    message = f"{path.name} is a summary, with no row for any request: it holds {quoted(keys) or 'nothing'}"
    return refusal("no-rows", path, message, _ROWS_OR_COUNTS)


def only_failures(path: Path, key: str) -> Refusal:
    """For a report whose one list of rows is named for what went wrong."""
    message = f"{path.name} lists only the failures, under `{key}`, so it cannot show how often the system is right"
    return refusal("incomplete-log", path, message, f"{EXPORT_ALL}; if that list has them all, write `records: {key}`")
