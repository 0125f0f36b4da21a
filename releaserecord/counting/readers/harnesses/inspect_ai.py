"""Inspect AI logs, version 2: `.eval` archives and `.json` files.

A sample with an error is errored, unless it has an output and no score: then its scorer failed, and it is unlabelled.
So is one that was scored NaN, or invalidated. A scorer is a judge if it called a model, is one of `model_graded_*`, or
was given a model or a role. If the run has a grader role, so is every scorer but Inspect's plain ones.
"""

import io
import re
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from releaserecord.bundle import limits
from releaserecord.counting.files import open_text, refusal
from releaserecord.counting.readers.harnesses.harness import (
    check_choice,
    chosen_for,
    dig,
    extent_of,
    list_at,
    model_names,
    number,
    stopped_early,
    text_at,
    whole_number,
)
from releaserecord.counting.readers.json.mappings import flatten
from releaserecord.counting.readers.json.shapes import is_named_as_json
from releaserecord.counting.readers.json.values import JsonFile, JsonObject
from releaserecord.counting.readers.loaded import Run
from releaserecord.counting.readers.reader import Job, MappingRow, Option, Reader
from releaserecord.problems import Problem, Refusal
from releaserecord.text import fold

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

# N is left out: it is an abstention in some versions and a failed match in others.
_OUTCOME_WORDS = {"c": "right", "i": "wrong", "p": "wrong"}
_SAMPLE_MEMBER = re.compile(r"samples/.*_epoch_\d+(\.json|/sample\.json)", re.DOTALL)
_KEPT_FIELDS = ("epoch", "input", "target", "metadata", "scores", "output")
_WORTH = {"c": 1, "p": 0.5, "i": 0, "n": 0, "true": 1, "yes": 1, "false": 0, "no": 0}
"""As Inspect's own metrics count them."""
_MODEL_OPTION = re.compile(r"(.*_)?(model|grader|judge)s?(_name)?")
_GRADING_ROLE = re.compile(r".*(grader|judge).*")
_NEEDS_NO_MODEL = re.compile(r"(match|includes|exact|f1|pattern|answer|choice|math)[0-9]*")

_SCORER = Option("scorer", "Inspect: the scorer, or `scorer.key` when its value is a mapping.")


def _recognises(path: Path, start: str) -> bool:
    if not is_named_as_json(path) or not re.match(r'\s*\{\s*"version"', start):
        return False
    return '"task_id"' in start or '"eval": {' in start


def _read(job: Job) -> Iterator[MappingRow]:
    chosen = chosen_for(job, _SCORER)
    has_scorer = job.wanted.needs_outcome or chosen is not None
    header: JsonObject = {}
    scorers: set[str] = set()
    items: set[str] = set()
    graders = _Graders()
    count = edited = 0
    for sample in _samples(job, header):
        count += 1
        scores = _scores(sample)
        scorers.update(scores)
        graders.note(sample)
        scorer = chosen or next(iter(scores), "")
        items.add(str(sample.get("id")))
        if _was_edited(sample, [scorer] if job.wanted.needs_outcome else list(scores)):
            edited += 1
        row = _row(sample, scores, scorer)
        if not has_scorer and row["outcome"] != "errored":
            row["outcome"] = None
        yield count, row
    if has_scorer:
        _check_scorer(job, scorers)
    judges = {name: graders.of(header, name) for name in sorted(scorers)}
    _check_count(job.path, header, count)
    set_size = whole_number(dig(header, "eval", "dataset", "samples"))
    job.run = Run(
        model=text_at(header, "eval", "model"),
        date=text_at(header, "eval", "created"),
        extent=extent_of(len(items), set_size),
        set_size=set_size,
        edited=edited,
        unfinished=_unfinished(job.path, header, count),
        judge=_judge_of_outcome(job, judges),
        column_judges=_column_judges(judges),
    )


def _row(sample: JsonObject, scores: JsonObject, scorer: str) -> JsonObject:
    row = {name: sample[name] for name in _KEPT_FIELDS if name in sample}
    row["id"] = f"{sample.get('id')}#{sample.get('epoch')}"
    row["group"] = sample.get("id")
    row["outcome"] = _outcome(sample, scores, scorer)
    if sample.get("invalidation"):
        scores = dict.fromkeys(scores)
    return row | _score_columns(scores) | _usage_columns(sample)


def _unfinished(path: Path, header: JsonObject, count: int) -> Problem | None:
    planned = _planned_samples(header)
    if count < planned:
        return stopped_early(path, count, planned, "samples")
    return None


def _judge_of_outcome(job: Job, judges: dict[str, str]) -> str:
    if not job.wanted.needs_outcome:
        return ""
    return judges.get(chosen_for(job, _SCORER) or min(judges, default=""), "")


def _column_judges(judges: dict[str, str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for scorer, judge in judges.items():
        if judge:
            name = scorer.partition(".")[0]
            columns |= {f"passed.{name}": judge, f"score.{name}": judge, f"scores.{name}": judge}
    return columns


def _scores(sample: JsonObject) -> JsonObject:
    """Each scorer's value. A value that is a mapping gives one `scorer.key` for each key."""
    scores = sample.get("scores")
    if not isinstance(scores, dict):
        return {}
    return dict(flatten({scorer: dig(score, "value") for scorer, score in scores.items()}))


def _outcome(sample: JsonObject, scores: JsonObject, scorer: str) -> object:
    if (sample.get("error") or sample.get("limit")) and not _has_output(sample):
        return "errored"
    if sample.get("error"):
        # With an output and no score, it is the scorer that failed, and the answer may well be wrong.
        return None if scores.get(scorer) is None else "errored"
    if sample.get("invalidation") and scores.get(scorer) != "errored":
        return None
    return scores.get(scorer)


def _has_output(sample: JsonObject) -> bool:
    """Older logs have no `completion`, only the messages that it is taken from."""
    completion = dig(sample, "output", "completion")
    if completion is not None:
        return bool(str(completion).strip())
    return any(dig(choice, "message", "content") for choice in list_at(sample, "output", "choices"))


def _was_edited(sample: JsonObject, scorers: list[str]) -> bool:
    """A scorer may be `name.key`, whose history is that of `name`."""
    scores = sample.get("scores")
    if not isinstance(scores, dict):
        return False
    edited = tuple(f"{name}." for name, score in scores.items() if dig(score, "history"))
    return any(f"{scorer}.".startswith(edited) for scorer in scorers)


def _planned_samples(header: JsonObject) -> int:
    """The largest size that the header gives, as editing or rescoring a log shrinks the one under `results`."""
    config = dig(header, "eval", "config")
    items = len(list_at(header, "eval", "dataset", "sample_ids"))
    if not items and not dig(config, "limit") and dig(config, "sample_id") is None:
        items = whole_number(dig(header, "eval", "dataset", "samples")) or 0
    epochs = whole_number(dig(config, "epochs")) or 1
    return max(items * epochs, whole_number(header.get("total_samples")) or 0)


def _check_header(path: Path, header: JsonObject) -> None:
    if header.get("version") != "2" or "eval" not in header:
        raise refusal("unsupported-log", path, f"{path.name} is not an Inspect log of version 2")
    if header.get("status") != "success":
        raise refusal("incomplete-log", path, f"the run's status is `{header.get('status')}`, not `success`")


def _check_count(path: Path, header: JsonObject, count: int) -> None:
    """Raises Refusal if samples that were scored have gone from the file."""
    expected = whole_number(dig(header, "results", "total_samples")) or 1
    if count < expected:
        raise Refusal(stopped_early(path, count, max(expected, _planned_samples(header)), "samples"))


def _check_scorer(job: Job, scorers: set[str]) -> None:
    choices = set()
    for name in scorers:
        # A failed score is a bare NaN even where the scorer's other values are mappings.
        if not any(other.startswith(f"{name}.") for other in scorers):
            choices.add(name)
    if choices:
        check_choice(job, _SCORER, choices)


def _samples(job: Job, header: JsonObject) -> Iterator[JsonObject]:
    """Each sample. By the end, `header` has been filled in and checked."""
    if job.path.suffix == ".eval" or zipfile.is_zipfile(job.path):
        return _samples_in_archive(job.path, header)
    return _samples_in_json(job, header)


def _samples_in_json(job: Job, header: JsonObject) -> Iterator[JsonObject]:
    with open_text(job.path, job.table.encoding) as file:
        log = JsonFile(file, job.path)
        for _, sample in log.objects_under(("samples",), header):
            yield sample
        _check_header(job.path, header)
        log.refuse_more()


def _samples_in_archive(path: Path, header: JsonObject) -> Iterator[JsonObject]:
    try:
        with zipfile.ZipFile(path) as archive:
            # A retried sample is written again under its name, and the archive opens the last.
            names = dict.fromkeys(archive.namelist())
            if "header.json" not in names:
                raise refusal("incomplete-log", path, f"{path.name} has no header.json: the run did not finish")
            header.update(_member(path, archive, "header.json"))
            _check_header(path, header)
            for name in filter(_SAMPLE_MEMBER.fullmatch, names):
                sample = _member(path, archive, name)
                metadata = name.removesuffix("sample.json") + "metadata.json"
                if metadata in names:
                    sample["metadata"] = _member(path, archive, metadata)
                yield sample
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, UnicodeError, NotImplementedError):
        raise refusal("bad-table", path, f"{path.name} is not a whole Inspect archive") from None


def _member(path: Path, archive: zipfile.ZipFile, name: str) -> JsonObject:
    if archive.getinfo(name).file_size > limits.MEMBER_BYTES:
        raise refusal("over-limit", path, f"the member {name} is over the limit of 256 MB unpacked")
    with io.TextIOWrapper(archive.open(name), encoding="utf-8") as file:
        return JsonFile(file, path / name).next_object()


def _score_columns(scores: JsonObject) -> JsonObject:
    """`passed.NAME` and `score.NAME` for each scorer. Only a full score passes."""
    columns: JsonObject = {}
    for scorer, value in scores.items():
        word = fold(str(value))
        columns[f"passed.{scorer}"] = _WORTH[word] == 1 if word in _WORTH else value
        columns[f"score.{scorer}"] = _WORTH.get(word, value)
    return columns


def _usage_columns(sample: JsonObject) -> JsonObject:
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


class _Graders:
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


READER = Reader(
    "inspect",
    _read,
    suffixes=(".eval",),
    recognises=_recognises,
    is_harness=True,
    outcome_words=_OUTCOME_WORDS,
    options=(_SCORER,),
    unit="sample",
    slice_prefixes=("metadata.",),
)
