"""A promptfoo result's assertions and usage as columns, and the models that graded them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from releaserecord.counting.readers.harnesses.harness import dig, list_at, model_names, number, text_at
from releaserecord.counting.readers.json.values import JsonObject
from releaserecord.text import fold

_MODEL_GRADED = re.compile(
    r"(not-)?(.*-rubric|factuality|model-graded-.*|g-eval|.*-relevance|context-.*|select-best|pi|classifier"
    r"|moderation|similar(:.*)?|trajectory:goal-success|promptfoo:redteam:.*)"
)
_DEFAULT_GRADER = "promptfoo's default grader"


def assertions_of(result: JsonObject) -> list[object]:
    """The test's assertions. An export that was stripped of them still has those that were graded."""
    graded = [dig(component, "assertion") for component in list_at(result, "gradingResult", "componentResults")]
    return list_at(result, "testCase", "assert") or graded


def grader_failed(grading: object) -> bool:
    """Whether a grade, or any part of it, is a grader's error."""
    components = list_at(grading, "componentResults")
    return bool(dig(grading, "metadata", "graderError")) or any(map(grader_failed, components))


def has_weight(assertion: object) -> bool:
    """An assertion of weight 0 always passes. A set of assertions weighs nothing if none of its members does."""
    if fold(str(dig(assertion, "weight"))) == "0":
        return False
    members = list_at(assertion, "assert")
    return not members or any(map(has_weight, members))


def assertion_columns(result: JsonObject) -> JsonObject:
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


def usage_columns(result: JsonObject) -> JsonObject:
    """What the answer took. One from promptfoo's cache shows nothing of that."""
    columns = {
        "latency_ms": result.get("latencyMs"),
        "tokens": dig(result, "response", "tokenUsage", "total"),
        "cost": result.get("cost"),
    }
    if dig(result, "response", "cached"):
        return dict.fromkeys(columns)
    return columns


class Graders:
    """The models that graded a run's assertions."""

    def __init__(self) -> None:
        self._of_outcome: set[str] = set()
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)

    def note(self, result: JsonObject) -> None:
        """Takes in one result."""
        default = model_names(dig(result, "testCase", "options", "provider")) or [_DEFAULT_GRADER]
        graded = [_assertion_in(component) for component in _components(result.get("gradingResult"))]
        for assertion in [*assertions_of(result), *graded]:
            self._note_assertion(assertion, default, names=[], decides=True)

    def _note_assertion(self, assertion: object, default: list[str], names: list[str], decides: bool) -> None:
        """`names` are those of the sets that hold it."""
        names = [*names, _name(assertion)]
        decides = decides and has_weight(assertion)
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
    weighed = [component for component in components if has_weight(_assertion_in(component))]
    graded = [component for component in weighed if not grader_failed(component)]
    if not all(dig(component, "pass") is True for component in graded):
        return False
    if graded and len(graded) == len(weighed):
        return True
    return None


def _lowest_score(components: list[object]) -> str | None:
    scores = [number(dig(component, "score")) for component in components]
    known = [score for score in scores if score is not None]
    if len(known) < len(scores) or any(map(grader_failed, components)):
        return None
    return f"{min(known):f}"
