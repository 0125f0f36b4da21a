"""promptfoo output, format 3: `.json` or `.jsonl`."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from releaserecord.counting.files import open_text, refusal
from releaserecord.counting.readers.harnesses.harness import (
    check_choice,
    check_only_one,
    chosen_for,
    dig,
    list_at,
    model_names,
    number,
    text_at,
    whole_number,
)
from releaserecord.counting.readers.harnesses.promptfoo_plan import compare_with_plan
from releaserecord.counting.readers.json.shapes import is_named_as_json
from releaserecord.counting.readers.json.values import JsonFile, JsonObject, Placed, by_item_if_on_one_line
from releaserecord.counting.readers.reader import Job, MappingRow, Option, Reader
from releaserecord.problems import Refusal
from releaserecord.text import fold

_FAILED_BY_ERROR = "2"
_KEPT_FIELDS = ("vars", "metadata", "response", "namedScores", "testCase")
_MODEL_GRADED = re.compile(
    r"(not-)?(.*-rubric|factuality|model-graded-.*|g-eval|.*-relevance|context-.*|select-best|pi|classifier"
    r"|moderation|similar(:.*)?|trajectory:goal-success|promptfoo:redteam:.*)"
)
_DEFAULT_GRADER = "promptfoo's default grader"

_PROVIDER = Option("provider", "promptfoo: the provider's label or id.", picks_the_system=True)
_PROMPT = Option("prompt", "promptfoo: the prompt's label or id.", picks_the_system=True)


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
    graders = _Graders()
    for line, result in _results_of_one_pairing(job):
        test = tests.key_of(result)
        repeats[test] += 1
        row = {name: result[name] for name in _KEPT_FIELDS if name in result}
        row["id"] = f"{test}#{repeats[test]}"
        row["group"] = test
        row["outcome"] = _outcome(result)
        row["prediction"] = _output(result)
        graders.note(result)
        yield line, row | _assertion_columns(result) | _usage_columns(result)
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
    if _grader_failed(grading):
        return None
    assertions = _assertions_of(result)
    if any(map(_has_weight, assertions)):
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
    provider, prompt = chosen_for(job, _PROVIDER), chosen_for(job, _PROMPT)
    providers: set[str] = set()
    prompts: set[str] = set()
    picked: dict[_Pairing, None] = {}
    summary: JsonObject = {}
    tests_run: set[str] = set()
    count = 0
    for line, result in by_item_if_on_one_line(job, _results(job, summary)):
        pairing = _pairing(job.path, line, result)
        tests_run.add(str(result.get("testIdx")))
        providers.add(pairing.provider)
        if provider not in (None, pairing.provider, text_at(result, "provider", "id")):
            continue
        prompts.add(pairing.prompt)
        if prompt in (None, pairing.prompt, pairing.prompt_number, str(result.get("promptId"))):
            picked[pairing] = None
            if pairing == next(iter(picked)):
                count += 1
                yield line, result
    if picked:
        _check_one_pairing(job, list(picked))
        run = compare_with_plan(job.path, summary, count, len(tests_run))
        job.run = replace(run, model=next(iter(picked)).provider, date=text_at(summary, "timestamp"))
    elif prompts:
        check_choice(job, _PROMPT, prompts)
    else:
        check_choice(job, _PROVIDER, providers)


def _pairing(path: Path, line: int, result: JsonObject) -> _Pairing:
    provider = text_at(result, "provider", "label") or text_at(result, "provider", "id")
    if not provider or "success" not in result:
        raise _unsupported(path, line)
    return _Pairing(provider, str(dig(result, "prompt", "label")), str(result.get("promptIdx")))


def _check_one_pairing(job: Job, pairings: list[_Pairing]) -> None:
    first = pairings[0]
    check_only_one(job, _PROVIDER, {pairing.provider for pairing in pairings})
    of_provider = [pairing for pairing in pairings if pairing.provider == first.provider]
    check_only_one(job, _PROMPT, {pairing.prompt for pairing in of_provider})
    # Prompts with the same label differ by number.
    check_only_one(job, _PROMPT, {other.prompt_number for other in of_provider if other.prompt == first.prompt})


def _results(job: Job, summary: JsonObject) -> Iterator[Placed]:
    """Each result. By the end, `summary` has what else a `.json` file holds."""
    with open_text(job.path, job.table.encoding) as file:
        log = JsonFile(file, job.path)
        if ".jsonl" in map(str.lower, job.path.suffixes):
            yield from log.objects()
            return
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


def _assertions_of(result: JsonObject) -> list[object]:
    """The test's assertions. An export that was stripped of them still has those that were graded."""
    graded = [dig(component, "assertion") for component in list_at(result, "gradingResult", "componentResults")]
    return list_at(result, "testCase", "assert") or graded


def _grader_failed(grading: object) -> bool:
    """Whether a grade, or any part of it, is a grader's error."""
    components = list_at(grading, "componentResults")
    return bool(dig(grading, "metadata", "graderError")) or any(map(_grader_failed, components))


def _has_weight(assertion: object) -> bool:
    """An assertion of weight 0 always passes. A set of assertions weighs nothing if none of its members does."""
    if fold(str(dig(assertion, "weight"))) == "0":
        return False
    members = list_at(assertion, "assert")
    return not members or any(map(_has_weight, members))


def _assertion_columns(result: JsonObject) -> JsonObject:
    """`passed.NAME` and `score.NAME`. Assertions that share a name must all pass, and give their lowest score."""
    by_name: defaultdict[str, list[object]] = defaultdict(list)
    for component in _components(result.get("gradingResult")):
        by_name[_name(_assertion_in(component))].append(component)
    by_name.pop("", None)
    columns: JsonObject = {}
    for name, components in by_name.items():
        columns[f"passed.{name}"] = _passed(components)
        columns[f"score.{name}"] = _lowest_score(components)
    return columns


def _usage_columns(result: JsonObject) -> JsonObject:
    """What the answer took. One from promptfoo's cache shows nothing of that."""
    columns = {
        "latency_ms": result.get("latencyMs"),
        "tokens": dig(result, "response", "tokenUsage", "total"),
        "cost": result.get("cost"),
    }
    if dig(result, "response", "cached"):
        return dict.fromkeys(columns)
    return columns


class _Graders:
    """The models that graded a run's assertions."""

    def __init__(self) -> None:
        self._of_outcome: set[str] = set()
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)

    def note(self, result: JsonObject) -> None:
        """Takes in one result."""
        default = model_names(dig(result, "testCase", "options", "provider")) or [_DEFAULT_GRADER]
        graded = [_assertion_in(component) for component in _components(result.get("gradingResult"))]
        for assertion in [*_assertions_of(result), *graded]:
            self._note_assertion(assertion, default, names=[], decides=True)

    def _note_assertion(self, assertion: object, default: list[str], names: list[str], decides: bool) -> None:
        """`names` are those of the sets that hold it."""
        names = [*names, _name(assertion)]
        decides = decides and _has_weight(assertion)
        for member in list_at(assertion, "assert"):
            self._note_assertion(member, default, names, decides)
        if _MODEL_GRADED.fullmatch(text_at(assertion, "type")):
            models = model_names(dig(assertion, "provider")) or default
            for name in names:
                self._by_name[name].update(models)
            if decides:
                self._of_outcome.update(models)

    @property
    def of_outcome(self) -> str:
        """Empty if no model had a say in whether a test passed."""
        return ", ".join(sorted(self._of_outcome))

    @property
    def by_name(self) -> dict[str, str]:
        """For each name of a model-graded assertion: its models."""
        return {name: ", ".join(sorted(models)) for name, models in self._by_name.items()}


def _components(grading: object) -> Iterator[object]:
    for component in list_at(grading, "componentResults"):
        yield component
        yield from _components(component)


def _assertion_in(component: object) -> object:
    return dig(component, "assertion") or dig(component, "metadata", "assertionSet")


def _name(assertion: object) -> str:
    return text_at(assertion, "metric") or text_at(assertion, "type")


def _passed(components: list[object]) -> bool | None:
    weighed = [component for component in components if _has_weight(_assertion_in(component))]
    graded = [component for component in weighed if not _grader_failed(component)]
    if not all(dig(component, "pass") is True for component in graded):
        return False
    if graded and len(graded) == len(weighed):
        return True
    return None


def _lowest_score(components: list[object]) -> str | None:
    scores = [number(dig(component, "score")) for component in components]
    known = [score for score in scores if score is not None]
    if len(known) < len(scores) or any(map(_grader_failed, components)):
        return None
    return f"{min(known):f}"


READER = Reader(
    "promptfoo",
    _read,
    recognises=_recognises,
    is_harness=True,
    options=(_PROVIDER, _PROMPT),
    slice_prefixes=("metadata.", "vars."),
    abstains_in_words=True,
)
