"""Looks at a file that no bundle describes yet, and proposes how to read it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from releaserecord.bundle import limits
from releaserecord.bundle.checks.counts import check_dimension
from releaserecord.bundle.rows import Columns, Format, Rows
from releaserecord.bundle.scalars import fold
from releaserecord.evidence.engine import Engine
from releaserecord.evidence.files import open_text, refusal
from releaserecord.evidence.harnesses import SeveralRuns, inspect_ai
from releaserecord.evidence.loaded import Loaded, Wanted, header_key
from releaserecord.evidence.tables import HARNESSES, format_of, load_table
from releaserecord.evidence.words import OUTCOMES, TRUTH

_THING = " (label|class|answer|intent|route|category)"
_USUAL_NAMES = {
    "id": r"(.* )?(id|uuid)|ticket|case|request",
    "label": rf"(true|gold|actual|expected|correct|human){_THING}|gold|actual|expected|"
    r"y( true)?|(ground )?truth|target|reference|label",
    "prediction": rf"(pred|predicted|model){_THING}|y (pred|hat)|pred(icted|iction)?|routed to",
    "outcome": r"(is )?correct|grade|passed|success|verdict|result|ok|relevant|outcome",
    "score": r"(.* )?(confidence|conf|probability|prob|proba|score)",
    "abstained": r"(is )?(abstain(ed)?|abstention|escalated)",
    "group": r"(conversation|session|thread|dialog(ue)?|query)( id)?",
}
_COUNT = r"n|cnt|freq(uency)?|weight|total|count\b.*|((n|num|number of|total) )?(requests?|rows?|cases?)( count)?"
_REQUEST = r"id|question|(task|question|problem|item|sample|example|doc|case|request|ticket) id"
_REPEAT = r"(trial|epoch|run|repeat|repetition|attempt|seed|turn)( (id|index|number))?"
_PRIVATE = r"(.* )?(question|prompt|query|input|output|answer|response|completion|text|message|comment|user|customer)"
_LIKELY = {
    "right": r"pass(ed)?|ok|success|relevant",
    "wrong": r"fail(ed)?|irrelevant",
    "escalated": r"abstain(ed)?|escalate|not[ _]attempted",
    "errored": r"error|timeout|timed[ _]out",
}
_SIGNS: dict[Format, tuple[str, ...]] = {
    "promptfoo": ('"promptIdx"', '"evalId"'),
    "lm_eval": ('"doc_hash"', '"filtered_resps"', '{"doc_id": 0, "doc":'),
    "inspect": ('"task_id"', '"eval": {'),
}
_MOST_COLUMNS, _MOST_SLICE_VALUES = 200, 30


@dataclass
class Proposal:
    format: Format
    rows: int = 0
    kind: str = "answers"
    columns: dict[str, str] = field(default_factory=dict)
    classes: list[str] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)
    unplaced: list[str] = field(default_factory=list)
    """Outcome words whose meaning only the user knows."""
    maybe_count: str | None = None
    """A column that may say how many requests a row stands for. A wrong guess either way would change every figure."""
    slices: list[str] = field(default_factory=list)
    choices: dict[str, list[str]] = field(default_factory=dict)
    """For each key that must pick one run: the runs."""
    header: list[str] = field(default_factory=list)
    unanswered: bool = False


def _recognise(path: Path, encoding: str | None) -> Format:
    samples = sorted(file.name for file in (path if path.is_dir() else path.parent).glob("samples_*.json*"))
    if samples and (path.is_dir() or path.name.startswith("results_")):
        fix = f"give one of its samples files, such as {samples[0]}"
        raise refusal("unsupported-log", path, "lm-evaluation-harness keeps each request in a samples file", fix)
    if (kind := format_of(path)) != "json":
        return kind
    with open_text(path, encoding) as file:
        start = file.read(200_000)
    signs = {**_SIGNS, "inspect": _SIGNS["inspect"] if re.match(r'\s*\{\s*"version"', start) else ()}
    return next((name for name, marks in signs.items() if any(mark in start for mark in marks)), kind)


def survey(engine: Engine, path: Path, encoding: str | None, sheet: str | None) -> Proposal:
    proposal = Proposal(_recognise(path, encoding))
    rows = Rows.model_construct(path=str(path), format=proposal.format, encoding=encoding, sheet=sheet)
    while not proposal.header:
        try:
            proposal.header = [name for name in load_table(engine, path, rows, Wanted({})).header if name]
        except SeveralRuns as several:
            proposal.choices[several.key] = several.choices
            rows = rows.model_copy(update={several.key: several.choices[0]})
    keys = Counter(map(header_key, proposal.header))
    names = [name for name in proposal.header if keys[header_key(name)] == 1][:_MOST_COLUMNS]
    loaded = load_table(engine, path, rows, Wanted({f"f{index}": name for index, name in enumerate(names)}))
    proposal.rows = engine.all(f"SELECT count(*) FROM {loaded.view}")[0][0]
    seen = {name: _values(engine, loaded, f"f{index}") for index, name in enumerate(names)}
    _propose_roles(proposal, seen)
    _propose_words(proposal, seen)
    if not {"id", "count"} & proposal.columns.keys():
        whole = (name for name, values in seen.items() if all(fold(value).isdigit() for value in values))
        proposal.maybe_count = next((name for name in whole if _named(name, _COUNT)), None)
    prefixes = ("metadata.", "doc.", "vars.") if proposal.format in HARNESSES else ""
    proposal.slices = [
        name
        for name, values in seen.items()
        if name not in (*proposal.columns.values(), proposal.maybe_count)
        and name.startswith(prefixes)
        and not _named(name, _PRIVATE)
        and 2 <= len(values) <= min(_MOST_SLICE_VALUES, max(2, proposal.rows // 4))
        and all(map(_names_a_slice, values))
        and not any(check_dimension(name, values, ()))
    ][:6]
    return proposal


def _named(name: str, usual: str) -> bool:
    return re.fullmatch(usual, header_key(name.rpartition(".")[2])) is not None


def _names_a_slice(value: str) -> bool:
    """A short name, and not a sentence, a measurement or a list."""
    other = r"-?[0-9]*[.,][0-9]*[1-9][0-9]*|\[.*\]|.*\?"
    return len(value) <= 40 and len(value.split()) <= 4 and not re.fullmatch(other, value)


def _mostly_repeated(values: dict[str, int]) -> bool:
    return 2 * sum(n > 1 for n in values.values()) > len(values)


def _values(engine: Engine, loaded: Loaded, alias: str) -> dict[str, int]:
    """A column's commonest values, in one spelling each."""
    sql = f"SELECT mode(tidy({alias})), count(*) FROM {loaded.view} GROUP BY fold({alias}) ORDER BY 2 DESC, 1 LIMIT ?"
    return dict(engine.all(sql, limits.CLASSES + 1))


def _propose_roles(proposal: Proposal, seen: dict[str, dict[str, int]]) -> None:
    columns = proposal.columns
    columns.update(
        {role: name for role in Columns.model_fields for name in seen if header_key(name) == header_key(role)}
    )
    if proposal.format in HARNESSES:
        return

    def fits(role: str, values: dict[str, int]) -> bool:
        if role == "id":
            return not _mostly_repeated(values) or "group" in columns
        if role == "score":
            return len(values) > 2 and all(re.fullmatch(r"[-+0-9.,eE]*", value) for value in values)
        return role not in ("outcome", "abstained") or len(values) <= 8

    for role in ("group", "outcome", *_USUAL_NAMES):
        for name, values in seen.items():
            free = role not in columns and name not in columns.values()
            if free and _named(name, _USUAL_NAMES[role]) and fits(role, values):
                columns[role] = name
    _propose_repeats(columns, seen)
    if {"group", "rank", "outcome"} <= columns.keys():
        proposal.kind = "ranking"
        return
    columns.pop("rank", None)
    if "score" in columns and not {"prediction", "outcome"} & columns.keys():
        # A two-class file often has only the truth and a probability, from which a cutoff makes the prediction.
        flags = [
            name
            for name, values in seen.items()
            if set(map(fold, values)) - {""} <= set(TRUTH) and name not in columns.values()
        ]
        if (label := columns.get("label") or (flags[0] if len(flags) == 1 else None)) and len(
            set(seen[label]) - {""}
        ) == 2:
            columns |= {"label": label, "positive_score": columns.pop("score")}
    labels = seen.get(columns.get("label", ""), {})
    predicted = "prediction" in columns or "positive_score" in columns
    if predicted and 2 <= len(labels) <= min(limits.CLASSES, max(3, proposal.rows // 3)):
        proposal.kind = "classes"
    elif "outcome" in columns:
        columns.pop("label", None)


def _propose_repeats(columns: dict[str, str], seen: dict[str, dict[str, int]]) -> None:
    """Several runs of one request are a group. Read as independent, they would narrow every bound."""
    free = [name for name in seen if name not in columns.values()]
    run = next((name for name in free if _named(name, _REPEAT)), None)
    for name in [columns["id"], *free] if run and "id" in columns else free:
        values = seen[name]
        many = "id" not in columns and len(values) > _MOST_SLICE_VALUES and _named(name, _USUAL_NAMES["id"])
        if "group" not in columns and (many or _named(name, _REQUEST)) and len(values) > 1 and _mostly_repeated(values):
            columns["group"] = name
            if run and columns.get("id", name) == name:
                columns["id"] = run


def _propose_words(proposal: Proposal, seen: dict[str, dict[str, int]]) -> None:
    def words(role: str) -> list[str]:
        return list(seen.get(proposal.columns.get(role, ""), ()))

    def likely(word: str) -> str | None:
        return next((meaning for meaning, usual in _LIKELY.items() if re.fullmatch(usual, fold(word))), None)

    known = OUTCOMES | (inspect_ai.WORDS if proposal.format == "inspect" else {})
    labels = {fold(word): word for word in words("label") if word}
    for word in words("prediction"):
        if fold(word) not in labels and (meaning := likely(word)) in ("escalated", "errored"):
            proposal.values.setdefault(str(meaning), []).append(word)
        elif word and fold(word) not in ("escalated", "errored"):
            labels.setdefault(fold(word), word)
    if proposal.kind == "classes":
        proposal.classes = sorted(word for key, word in labels.items() if key != "unlabelled")
    else:
        for word in words("outcome"):
            if fold(word) not in known:
                (proposal.values.setdefault(meaning, []) if (meaning := likely(word)) else proposal.unplaced).append(
                    word
                )
    gaps = {"", "escalated", "errored"}.intersection(map(fold, words("prediction")))
    gaps |= {"escalated", "errored"}.intersection([*map(fold, words("outcome")), *proposal.values])
    proposal.unanswered = bool(gaps or proposal.unplaced or {"score", "abstained"} & proposal.columns.keys())
