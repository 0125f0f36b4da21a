"""An Inspect sample's scores and usage as columns, and the models that gave the scores."""

import re
from collections import defaultdict
from collections.abc import Iterator

from releaserecord.counting.readers.harnesses.harness import dig, list_at, model_names, number, text_at
from releaserecord.counting.readers.json.values import JsonObject
from releaserecord.text import fold

_WORTH = {"c": 1, "p": 0.5, "i": 0, "n": 0, "true": 1, "yes": 1, "false": 0, "no": 0}
"""As Inspect's own metrics count them."""
_MODEL_OPTION = re.compile(r"(.*_)?(model|grader|judge)s?(_name)?")
_GRADING_ROLE = re.compile(r".*(grader|judge).*")
_NEEDS_NO_MODEL = re.compile(r"(match|includes|exact|f1|pattern|answer|choice|math)[0-9]*")


def score_columns(scores: JsonObject) -> JsonObject:
    """`passed.NAME` and `score.NAME` for each scorer. Only a full score passes."""
    columns: JsonObject = {}
    for scorer, value in scores.items():
        word = fold(str(value))
        columns[f"passed.{scorer}"] = _WORTH[word] == 1 if word in _WORTH else value
        columns[f"score.{scorer}"] = _WORTH.get(word, value)
    return columns


def usage_columns(sample: JsonObject) -> JsonObject:
    """What a sample took, with every model that it called."""
    seconds = number(sample.get("total_time"))
    return {
        "latency_ms": None if seconds is None else f"{seconds * 1000:f}",
        "tokens": _total_usage(sample, "total_tokens"),
        "cost": _total_usage(sample, "total_cost"),
    }


def _total_usage(sample: JsonObject, key: str) -> str | None:
    """None unless every model's part is known."""
    usage = sample.get("model_usage")
    if not isinstance(usage, dict) or not usage:
        return None
    parts = [number(dig(used, key)) for used in usage.values()]
    if None in parts:
        return None
    return f"{sum(filter(None, parts)):f}"


class Graders:
    """Finds the model behind each scorer, from the calls that it made, or else from how it was set up."""

    def __init__(self) -> None:
        self._called: defaultdict[str, set[str]] = defaultdict(set)

    def note(self, sample: JsonObject) -> None:
        """Scorers run one after another, so a call belongs to the last one that began."""
        scorer = None
        for event in list_at(sample, "events"):
            if dig(event, "type") == "scorer" and dig(event, "event") in ("span_begin", "step"):
                scorer = text_at(event, "name")
            elif scorer and dig(event, "event") == "model":
                self._called[scorer].update(model_names(dig(event, "model")))

    def of(self, header: JsonObject, scorer: str) -> str:
        """Empty if no model is behind it. `scorer` may be `name.key`."""
        name = scorer.partition(".")[0]
        return ", ".join(sorted(self._called[name] or set(_set_up_with(header, name))))


def _set_up_with(header: JsonObject, scorer: str) -> list[str]:
    options = dict(_options(header, scorer))
    named = model_names([value for key, value in options.items() if _MODEL_OPTION.fullmatch(key)])
    if named or _NEEDS_NO_MODEL.fullmatch(scorer):
        return named
    role = text_at(options, "model_role")
    in_role = _models_in_role(header, role)
    if in_role or not (role or "model_graded" in scorer):
        return in_role
    # With no grader of its own, Inspect has the evaluated model grade itself.
    return model_names(dig(header, "eval", "model")) or ["the evaluated model"]


def _models_in_role(header: JsonObject, role: str) -> list[str]:
    """A scorer that names no role may still ask for a grader's in its code."""
    roles = dig(header, "eval", "model_roles")
    if role or not isinstance(roles, dict):
        return model_names(dig(roles, role))
    return model_names([model for name, model in roles.items() if _GRADING_ROLE.fullmatch(name)])


def _options(header: JsonObject, scorer: str) -> Iterator[tuple[str, object]]:
    """A scorer that is used twice has its numbered name only under `results`."""
    given = [dig(entry, "options") for entry in list_at(header, "eval", "scorers") if dig(entry, "name") == scorer]
    given += [dig(entry, "params") for entry in list_at(header, "results", "scores") if dig(entry, "scorer") == scorer]
    for options in given:
        if isinstance(options, dict):
            yield from options.items()
