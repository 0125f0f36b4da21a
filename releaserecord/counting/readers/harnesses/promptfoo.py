"""promptfoo output, format 3: `.json` or `.jsonl`."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from releaserecord.counting.files import open_text, refusal
from releaserecord.counting.readers.harnesses.harness import check_choice, dig, rows_of, text_at, whole_number
from releaserecord.counting.readers.harnesses.promptfoo_assertions import (
    Graders,
    assertion_columns,
    assertions_of,
    grader_failed,
    has_weight,
    usage_columns,
)
from releaserecord.counting.readers.harnesses.promptfoo_plan import compare_with_plan
from releaserecord.counting.readers.json.lines import objects_in
from releaserecord.counting.readers.json.shapes import is_named_as_json
from releaserecord.counting.readers.json.values import JsonFile, JsonObject, Placed
from releaserecord.counting.readers.reader import Job, MappingRow, Reader
from releaserecord.problems import Refusal

_FAILED_BY_ERROR = "2"
_KEPT_FIELDS = ("vars", "metadata", "response", "namedScores", "testCase")


class _Pairing(NamedTuple):
    """One provider with one prompt. A file holds every test once for each pairing."""

    provider: str
    prompt: str
    prompt_number: str


def _recognises(path: Path, start: str) -> bool:
    return is_named_as_json(path) and ('"promptIdx"' in start or '"evalId"' in start)


def _read(job: Job) -> Iterator[MappingRow]:
    repeats: Counter[str] = Counter()
    tests = _Tests()
    graders = Graders()
    for line, result in _results_of_one_pairing(job):
        test = tests.key_of(result)
        repeats[test] += 1
        row = {name: result[name] for name in _KEPT_FIELDS if name in result}
        row["id"] = f"{test}#{repeats[test]}"
        row["group"] = test
        row["outcome"] = _outcome(result)
        row["prediction"] = _output(result)
        graders.note(result)
        yield line, row | assertion_columns(result) | usage_columns(result)
    judges: dict[str, str] = {}
    for name, judge in graders.by_name.items():
        judges |= {f"passed.{name}": judge, f"score.{name}": judge, f"namedScores.{name}": judge}
    job.run = replace(job.run, judge=graders.of_outcome if job.wanted.needs_outcome else "", column_judges=judges)


class _Tests:
    """Says which test a result is of. `--repeat` gives each repeat a new testIdx, but the same `repeatGroupId`."""

    def __init__(self) -> None:
        self._keys_by_group: dict[str, str] = {}
        self._groups_asking: Counter[str] = Counter()

    def key_of(self, result: JsonObject) -> str:
        """The key is made from what the test asks, so that it finds the same test in a baseline's run."""
        asked = _what_is_asked(result)
        group = text_at(result, "repeatGroupId")
        if not group:
            return asked
        if group not in self._keys_by_group:
            self._groups_asking[asked] += 1
            number = self._groups_asking[asked]
            self._keys_by_group[group] = asked if number == 1 else f"{asked}-{number}"
        return self._keys_by_group[group]


def _what_is_asked(result: JsonObject) -> str:
    if not result.get("vars") and result.get("repeatGroupId"):
        return str(result["repeatGroupId"])  # the export was stripped of its variables
    asked = json.dumps([dig(result, "testCase", "description"), result.get("vars")], sort_keys=True)
    return hashlib.sha256(asked.encode()).hexdigest()[:20]


def _outcome(result: JsonObject) -> object:
    grading = result.get("gradingResult")
    if result.get("failureReason") == _FAILED_BY_ERROR:
        # With an output and no grade, it is the grader that failed, and the answer may well be wrong.
        has_output = dig(result, "response", "output") not in (None, "")
        return None if has_output and not grading else "errored"
    if grader_failed(grading):
        return None
    assertions = assertions_of(result)
    if any(map(has_weight, assertions)):
        return result["success"]
    if result["success"] or assertions:
        return None  # nothing judged it, whatever was logged
    return False


def _output(result: JsonObject) -> str:
    """The assertions judged an empty output too, so it must not read as an escalation."""
    output = dig(result, "response", "output")
    if output is None:
        output = ""
    if not isinstance(output, str):
        output = json.dumps(output)
    return output.strip() or "(empty)"


def _results_of_one_pairing(job: Job) -> Iterator[Placed]:
    """The results that the bundle's `provider` and `prompt` pick. Raises Refusal unless they are of one pairing."""
    rows = rows_of(job)
    providers: set[str] = set()
    prompts: set[str] = set()
    picked: set[_Pairing] = set()
    summary: JsonObject = {}
    tests_run: set[str] = set()
    count = 0
    for line, result in _results(job, summary):
        pairing = _pairing(job.path, line, result)
        tests_run.add(str(result.get("testIdx")))
        providers.add(pairing.provider)
        if rows.provider not in (None, pairing.provider, text_at(result, "provider", "id")):
            continue
        prompts.add(pairing.prompt)
        if rows.prompt in (None, pairing.prompt, pairing.prompt_number, str(result.get("promptId"))):
            picked.add(pairing)
            count += 1
            yield line, result
    if picked:
        run = compare_with_plan(job.path, summary, count, len(tests_run))
        job.run = replace(run, model=_only_pairing(job.path, picked).provider, date=text_at(summary, "timestamp"))
    elif prompts:
        check_choice(job.path, "prompt", rows.prompt, prompts)
    else:
        check_choice(job.path, "provider", rows.provider, providers)


def _pairing(path: Path, line: int, result: JsonObject) -> _Pairing:
    provider = text_at(result, "provider", "label") or text_at(result, "provider", "id")
    if not provider or "success" not in result:
        raise _unsupported(path, line)
    return _Pairing(provider, str(dig(result, "prompt", "label")), str(result.get("promptIdx")))


def _only_pairing(path: Path, pairings: set[_Pairing]) -> _Pairing:
    check_choice(path, "provider", None, {pairing.provider for pairing in pairings})
    check_choice(path, "prompt", None, {pairing.prompt for pairing in pairings})
    # Prompts with the same label differ by number.
    check_choice(path, "prompt", None, {pairing.prompt_number for pairing in pairings})
    (pairing,) = pairings
    return pairing


def _results(job: Job, summary: JsonObject) -> Iterator[Placed]:
    """Each result. By the end, `summary` has what else a `.json` file holds."""
    with open_text(job.path, job.table.encoding) as file:
        if ".jsonl" in map(str.lower, job.path.suffixes):
            yield from objects_in(file, job.path)
            return
        log = JsonFile(file, job.path)
        count = 0
        for line, result in log.objects_under(("results", "results"), summary):
            count += 1
            yield line, result
        if summary.get("version") != "3":
            raise _unsupported(job.path)
        log.refuse_more()
    _check_count(job.path, summary, count)


def _check_count(path: Path, summary: JsonObject, count: int) -> None:
    expected = sum(whole_number(dig(summary, "stats", key)) or 0 for key in ("successes", "failures", "errors"))
    if count < expected:
        raise refusal("incomplete-log", path, f"{path.name} holds {count:,} results, but the run had {expected:,}")


def _unsupported(path: Path, line: int | None = None) -> Refusal:
    return refusal("unsupported-log", path, f"{path.name} is not promptfoo output of format 3", line=line)


READER = Reader(
    "promptfoo",
    _read,
    recognises=_recognises,
    is_harness=True,
    option_keys=("provider", "prompt"),
    slice_prefixes=("metadata.", "vars."),
    abstains_in_words=True,
)
