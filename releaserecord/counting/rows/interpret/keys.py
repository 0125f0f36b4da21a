"""Reduces each row, in SQL, to the few words that decide its outcome: its keys.

Scores and free text are compared here, so that a million different rows are still a few combinations of keys.
"""

from collections.abc import Iterable

from releaserecord.counting.rows.interpret.checks import CheckColumn, passes_all
from releaserecord.counting.rows.interpret.matching import SAME_WORD, matches
from releaserecord.counting.rows.interpret.quality import grade_of, peoples_verdict
from releaserecord.counting.rows.interpret.words import (
    DIFFERENT,
    QUALITY,
    RIGHT_WHEN,
    SAME,
    UNJUDGED,
    Reach,
    Vocabulary,
)
from releaserecord.counting.rows.load.file import RowsFile
from releaserecord.counting.rows.load.lists import Fault, value_of_query
from releaserecord.counting.telling import ERROR_ROLES, is_set
from releaserecord.record.kinds.ranking import QUERY_METRICS, leading_metric

_WORD_ROLES = ("label", "prediction", "outcome", "abstained", "eligible", "sampled", "review", "audit")
_OPERATORS = {"at_least": ">=", "above": ">", "at_most": "<=", "below": "<"}
_ONE_OF = "\x01one of a list"
"""No vocabulary has this word, so a row that gets it is refused."""


def keys_of(file: RowsFile, vocabulary: Vocabulary, checks: dict[str, CheckColumn]) -> dict[str, str]:
    """Role → SQL for the word that `Vocabulary.read` is given for it."""
    keys = {role: f"r_{role}" for role in _WORD_ROLES if file.has(role)}
    if not file.terms.classes:
        keys = _without_free_text(file, vocabulary, keys)
    keys |= {role: f"{is_set('r_' + role)}::VARCHAR" for role in ERROR_ROLES if file.has(role)}
    deciding = [check for name, check in checks.items() if name in file.instructions.right_when]
    if deciding:
        keys[RIGHT_WHEN] = passes_all(deciding)
    if unjudged := _beyond_audit(file, deciding):
        keys[UNJUDGED] = passes_all(unjudged)
    if quality := file.instructions.quality:
        keys[QUALITY] = grade_of(file, quality, f"{file.instructions.measure_aliases[quality.name]}_number")
        if file.has("audit"):
            keys["audit"] = peoples_verdict(quality)
    if file.terms.has_lists:
        keys |= {"prediction": _has_hits(file, vocabulary), QUALITY: _grade_of_query(file)}
    policy = file.terms.policy
    if policy.threshold is not None:
        keys["score"] = _reach("score", _OPERATORS[policy.accept], policy.threshold)
    if file.terms.cutoff:
        keys["positive_score"] = _reach("positive_score", ">=", file.terms.cutoff.at_least)
    return keys


def _has_hits(file: RowsFile, vocabulary: Vocabulary) -> str:
    """SQL for a prediction's word. No hits is an abstention if the system has a rule for that, and else an answer.

    No list at all can then only be an error.
    """
    no_hits, no_list = (SAME, "errored") if file.terms.abstention == "never" else ("escalated", "escalated")
    return f"""CASE WHEN hits > 0 THEN '{SAME}' WHEN hits = 0 THEN '{no_hits}'
        WHEN retrieved_fault IS NULL THEN '{no_list}'
        WHEN retrieved_fault = '{Fault.NO_LIST}' AND {among(file, "r_retrieved", vocabulary.no_answer)} THEN r_retrieved
        ELSE '{SAME}' END"""


def _grade_of_query(file: RowsFile) -> str:
    """By the metric that leads."""
    metric = QUERY_METRICS[leading_metric(file.instructions.gates)]
    return grade_of(file, metric.at(file.terms.k), value_of_query(metric.name, file.terms.k))


def _beyond_audit(file: RowsFile, deciding: list[CheckColumn]) -> list[CheckColumn]:
    """The checks that no model judged, where an audit could otherwise overrule them."""
    if not file.has("audit") or file.instructions.rows.is_before_format_3:
        return []
    run = file.loaded.run
    return [one for one in deciding if not one.check.judge and not run.judge_of(one.check.column or one.name)]


def _without_free_text(file: RowsFile, vocabulary: Vocabulary, keys: dict[str, str]) -> dict[str, str]:
    """With no classes, all that matters of a prediction is whether there is one, and whether it equals its label."""
    reduced = {role: sql for role, sql in keys.items() if role != "label"}
    if file.has("prediction"):
        is_no_answer = among(file, "r_prediction", vocabulary.no_answer)
        if file.instructions.errors:  # a number keeps no text
            is_no_answer = f"CASE WHEN isfinite(r_prediction_number) THEN false ELSE {is_no_answer} END"
        reduced["prediction"] = f"CASE WHEN {is_no_answer} THEN r_prediction ELSE '{SAME}' END"
    if file.compares_free_text:
        reduced["outcome"] = _comparison(file, vocabulary)
    return reduced


def _comparison(file: RowsFile, vocabulary: Vocabulary) -> str:
    """SQL for the outcome word that a free-text label and prediction give."""
    # Two cells that both say NA are more likely two gaps than a right answer.
    doubtful = vocabulary.unexplained_markers
    rows = file.instructions.rows
    is_right = SAME_WORD if file.instructions.is_format_1 else matches(file.engine, rows.match, rows.is_before_format_3)
    return f"""CASE
        WHEN {among(file, "r_label", vocabulary.no_label)} THEN ''
        WHEN starts_with(r_label, '[') AND r_label != r_prediction
            AND list_contains(try_cast(fold(r_label) AS VARCHAR[]), fold(r_prediction)) THEN '{_ONE_OF}'
        WHEN NOT {is_right} THEN '{DIFFERENT}'
        WHEN {among(file, "r_label", doubtful)} THEN r_label
        ELSE '{SAME}' END"""


def among(file: RowsFile, column: str, folded_words: Iterable[str]) -> str:
    """SQL that is true where a column holds one of these words."""
    words = file.engine.constants({"word": "VARCHAR"}, ([word] for word in folded_words))
    return f"fold({column}) IN (FROM {words})"


def _reach(role: str, operator: str, limit: float) -> str:
    """SQL for a score's `Reach`."""
    return f"""CASE
        WHEN isfinite(r_{role}_number) THEN
            CASE WHEN r_{role}_number {operator} '{limit!r}'::DOUBLE THEN '{Reach.YES}' ELSE '{Reach.NO}' END
        WHEN tidy(r_{role}) = '' THEN '{Reach.EMPTY}'
        ELSE '{Reach.UNREADABLE}' END"""
