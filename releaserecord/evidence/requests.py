"""A file of rows as requests: each with an outcome, a weight and its slice values."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from releaserecord.bundle import limits
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.outcome import Outcome
from releaserecord.bundle.rows import Columns, Rows
from releaserecord.bundle.scalars import fold
from releaserecord.evidence.engine import Engine
from releaserecord.evidence.identity import Identified, check_ids
from releaserecord.evidence.loaded import SHOWN, Loaded
from releaserecord.evidence.strays import refuse_subtotals
from releaserecord.evidence.tables import HARNESSES, lacks, load_roles
from releaserecord.evidence.words import DIFFERENT, SAME, Unreadable, Vocabulary
from releaserecord.problems import Problem, quoted, refuse_if_any, suggest
from releaserecord.stats.curve import Scores

_WORDS = ("label", "prediction", "outcome", "abstained", "eligible", "sampled", "review")
_NUMBERS = ("score", "positive_score", "count", "rank")
_MOST_UNREADABLE = 2_000
_ONE_OF = "\x01one of a list"
_NOT_A_VALUE = ("na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "(null)", "none", "nil", "undefined", "\\n", "-")


@dataclass(frozen=True)
class Requests:
    engine: Engine
    loaded: Loaded
    evaluation: Evaluation
    outcomes: list[Outcome]
    columns: list[str]
    """The columns sliced by: `s0`, `s1` and so on in the two relations."""
    rows: str
    """A relation with each row's `kind` (an index in `outcomes`), weight `n`, `kept`, and `r_<role>` columns."""
    cells: str
    """The same rows, summed by `kind` and slice values."""

    def has(self, role: str) -> bool:
        return f"r_{role}" in self.loaded.found

    @property
    def identified(self) -> Identified:
        return self.loaded, f"(FROM {self.rows} WHERE kept)"

    def of_kind(self, chosen: list[bool]) -> str:
        """SQL that is true for the chosen outcomes."""
        if all(chosen):
            return "true"
        return f"kind IN (FROM {self.engine.constants({'kind': 'INTEGER'}, ([i] for i, c in enumerate(chosen) if c))})"

    @property
    def eligible(self) -> str:
        return self.of_kind([outcome.scope == "eligible" for outcome in self.outcomes])

    def scores(self, role: str, direction: int, chosen: list[bool], rows: str | None = None) -> Scores | None:
        """The chosen outcomes' scores; None unless each has one."""
        weighted = self.has("count") and rows is None
        values, kinds, *weights = self.engine.arrays(
            f"SELECT coalesce({direction} * r_{role}_number, 'nan') AS score, kind {', n' * weighted} "
            f"FROM {rows or self.rows} WHERE {self.of_kind(chosen)} AND n > 0"
        )
        usable = len(values) > 0 and np.isfinite(values).all()
        return Scores(values, kinds, weights[0] if weights else None) if usable else None


def _roles(evaluation: Evaluation) -> list[str]:
    if evaluation.kind == "ranking":
        return ["id", "group", "rank", "outcome", "abstained", "eligible", "count"]
    unused = {"rank"} | (set() if evaluation.cutoff else {"positive_score"})
    return [role for role in Columns.model_fields if role not in unused]


def _missing_roles(evaluation: Evaluation, loaded: Loaded) -> Iterator[Problem]:
    needed = {
        "answers": ["label", "prediction"]
        if "r_label" in loaded.found and "r_outcome" not in loaded.found
        else ["outcome"],
        "classes": ["label", "positive_score" if evaluation.cutoff else "prediction"],
        "ranking": ["group", "rank", "outcome"],
    }[evaluation.kind]
    needed += ["score"] * (evaluation.policy.threshold is not None) + ["sampled"] * bool(
        evaluation.dataset.label_sample and not evaluation.k
    )
    for role in needed:
        if f"r_{role}" not in loaded.found:
            fix = f"name it in `rows.columns.{role}`" + ", or name `label` and `prediction`" * (role == "outcome")
            fix += "; with two classes and only a score, use `positive_score` and `cutoff`" * (role == "prediction")
            yield lacks(loaded, role, fix + "; a harness's log needs `rows.format`" * (loaded.format == "json"))


def read_ids(engine: Engine, path: Path, rows: Rows) -> Identified:
    """Only who the requests are, which is all that a check for overlap needs of development rows."""
    loaded, kept = load_roles(engine, path, rows, rows.columns, ("id", "group"), {})
    return loaded, engine.view(f"FROM {loaded.view} WHERE {kept}")


def read_requests(engine: Engine, path: Path, evaluation: Evaluation) -> Requests:
    rows = evaluation.rows
    assert rows is not None
    columns = list(dict.fromkeys(column for dimension in rows.slices for column in dimension))
    slices = {f"s{index}": column for index, column in enumerate(columns)}
    loaded, kept = load_roles(engine, path, rows, rows.columns, _roles(evaluation), slices, _NUMBERS)
    mapped = rows.columns
    to_compare = (mapped.label or mapped.prediction) and {"r_label", "r_prediction"} <= loaded.found.keys()
    if evaluation.kind == "answers" and to_compare and not mapped.outcome and loaded.format not in HARNESSES:
        loaded.found.pop("r_outcome", None)  # what the bundle asks for comes before a column's mere name
    refuse_if_any(_missing_roles(evaluation, loaded))
    vocabulary = Vocabulary(evaluation, rows, loaded.format)
    keys = {"kept": kept} | _words(engine, loaded, vocabulary) | _flags(evaluation)
    weight = "coalesce(try_cast(r_count_number AS BIGINT), 0)" if "r_count" in loaded.found else "1"
    named = ", ".join(f"{expression} AS k_{key}" for key, expression in keys.items())
    view = engine.view(f"SELECT *, {named}, {kept} AS kept, {weight} AS n FROM {loaded.view}")
    names, sliced = ", ".join(f"k_{key}" for key in keys), "".join(f", {alias}" for alias in slices)
    with engine.reporting(f"Counting {path.name}"):
        cells = engine.table(f"SELECT {names}{sliced}, sum(n) AS n FROM {view} GROUP BY ALL")
        outcomes: dict[Outcome, int] = {}
        meanings, unreadable = [], defaultdict(list)
        for combination in _distinct(engine, cells, names):
            try:
                outcome = vocabulary.read(dict(zip(keys, combination, strict=True)))
                meanings.append((*combination, outcomes.setdefault(outcome, len(outcomes))))
            except Unreadable as fault:
                unreadable[fault.role].append(combination)
                if len(unreadable[fault.role]) > _MOST_UNREADABLE:
                    break
        types = {f"k_{key}": "BOOLEAN" if key == "kept" else "VARCHAR" for key in keys}
        problems = [
            _unreadable(
                engine, loaded, evaluation, role, f"{view} JOIN {engine.constants(types, found)} USING ({names})"
            )
            for role, found in unreadable.items()
        ]
        refuse_if_any([*problems, *_check_weights(engine, loaded, view), *check_ids(engine, loaded, view, evaluation)])
    meaning = engine.constants(types | {"kind": "INTEGER"}, meanings)
    joined = [engine.view(f"FROM {relation} JOIN {meaning} USING ({names})") for relation in (view, cells)]
    if "r_count" in loaded.found:
        refuse_subtotals(engine, loaded, joined[0], [*slices, *{"leftmost"} & loaded.found.keys()])
    return Requests(engine, loaded, evaluation, list(outcomes), columns, *joined)


def _distinct(engine: Engine, cells: str, names: str) -> Iterator[tuple[object, ...]]:
    result = engine.connection.execute(f"SELECT DISTINCT {names} FROM {cells} ORDER BY ALL")
    while batch := result.fetchmany(10_000):
        yield from batch


def _words(engine: Engine, loaded: Loaded, vocabulary: Vocabulary) -> dict[str, str]:
    words = {role: f"r_{role}" for role in _WORDS if f"r_{role}" in loaded.found}
    if vocabulary.classes:
        return words

    def among(column: str, listed: list[str]) -> str:
        listed = listed + [word for word in vocabulary.as_typed if fold(word) in listed]  # SQL folds less than Python
        return (
            f"fold({column}) IN (SELECT fold(word) FROM {engine.constants({'word': 'VARCHAR'}, ([w] for w in listed))})"
        )

    # Free text is reduced to a few words here, so that a million different answers are still a few combinations.
    if "prediction" in words:
        words["prediction"] = (
            f"CASE WHEN {among('r_prediction', list(vocabulary.no_answer))} THEN r_prediction ELSE '{SAME}' END"
        )
    if words.pop("label", None) and "outcome" not in words:
        # Two cells that both say NA are more likely two gaps than a right answer.
        doubtful = [word for word in _NOT_A_VALUE if word not in vocabulary.listed]
        words["outcome"] = f"""CASE WHEN {among("r_label", list(vocabulary.no_label))} THEN ''
            WHEN starts_with(r_label, '[') AND r_label != r_prediction
                AND list_contains(try_cast(fold(r_label) AS VARCHAR[]), fold(r_prediction)) THEN '{_ONE_OF}'
            WHEN r_label != r_prediction AND fold(r_label) != fold(r_prediction) THEN '{DIFFERENT}'
            WHEN {among("r_label", doubtful or [""])} THEN r_label ELSE '{SAME}' END"""
    return words


def _flags(evaluation: Evaluation) -> dict[str, str]:
    def test(role: str, operator: str, limit: float, empty: str) -> str:
        return f"""CASE WHEN isfinite(r_{role}_number)
            THEN CASE WHEN r_{role}_number {operator} '{limit!r}'::DOUBLE THEN 'yes' ELSE 'no' END
            WHEN tidy(r_{role}) = '' THEN '{empty}' ELSE 'unreadable' END"""

    flags, policy = {}, evaluation.policy
    if policy.threshold is not None:
        operator = {"at_least": ">=", "above": ">", "at_most": "<=", "below": "<"}[policy.accept]
        flags["meets"] = test("score", operator, policy.threshold, "unreadable")
    if evaluation.cutoff:
        flags["cut"] = test("positive_score", ">=", evaluation.cutoff.at_least, "empty")
    return flags


def _unreadable(engine: Engine, loaded: Loaded, evaluation: Evaluation, role: str, rows: str) -> Problem:
    if role == "contradiction":
        first, total = engine.all(f"SELECT min(row, {SHOWN}), count(*) FROM {rows}")[0]
        message, fix = (
            "the outcome contradicts the label and the prediction",
            "correct it, or write `columns: {outcome: none}`",
        )
        return loaded.problem("counts-disagree", message, first, total, fix)
    compared = f"r_{role}" not in loaded.found
    alias = "r_label" if compared else f"r_{role}"
    first, total, words = engine.all(f"SELECT min(row, {SHOWN}), count(*), arg_min({alias}, row, 50) FROM {rows}")[0]
    words = list({fold(word): word.strip() for word in words}.values())
    held = (
        f"the {role} column `{loaded.header[loaded.found[alias]]}` holds "
        f"{quoted(words, SHOWN) if any(words) else 'nothing'}"
    )
    if compared and words[0].startswith("["):
        fix = "if any answer in the list is right, or only the whole list, say which in an `outcome` column"
        return loaded.problem("unknown-word", "the label is a list that holds the prediction", first, total, fix)
    if compared:
        fix = "list it under `values.unlabelled` if it marks a gap, or under `values.right` if it is a real answer"
        return loaded.problem("unknown-word", f"label and prediction are both {quoted(words)}", first, total, fix)
    if role in _NUMBERS:
        return loaded.problem("bad-number", f"{held}, where an answer needs a finite number", first, total)
    if role in ("label", "prediction"):
        fix = f"add it to `classes`, or list it under `rows.values`; {suggest(words[0], evaluation.classes)}"
        return loaded.problem("unknown-class", f"{held}, which is not in `classes`", first, total, fix)
    if role in ("outcome", "review"):
        fix = f"list it under `rows.values`; if the column means something else, write `columns: {{{role}: none}}`"
        return loaded.problem("unknown-word", f"{held}, which is no known outcome", first, total, fix)
    fix = f"use true/false, yes/no or 1/0; if the column means something else, write `columns: {{{role}: none}}`"
    return loaded.problem("unknown-word", f"{held}, which is neither true nor false", first, total, fix)


def _check_weights(engine: Engine, loaded: Loaded, view: str) -> Iterator[Problem]:
    if "r_count" not in loaded.found:
        return
    whole = f"r_count_number BETWEEN 0 AND {limits.COUNT} AND r_count_number = n AND r_count = ''"
    shown = "CASE WHEN r_count = '' THEN coalesce(r_count_number::VARCHAR, '') ELSE r_count END"
    if found := loaded.find(engine, view, f"NOT coalesce({whole}, false)", shown):
        fix = "a count is a whole number with no separators; if the column means something else, write `count: none`"
        yield loaded.problem("bad-number", f"the count column holds {found[2]}", *found[:2], fix)
    elif engine.all(f"SELECT sum(n) FROM {view}")[0][0] > limits.COUNT:
        yield Problem("over-limit", f"the counts add up to over the limit of {limits.COUNT:,}", file=str(loaded.path))
