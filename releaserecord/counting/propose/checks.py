"""Picks the columns that could be checks and measures. It proposes no limit."""

import re
from dataclasses import dataclass

from releaserecord.counting.propose.contents import ColumnContents, Contents
from releaserecord.counting.propose.names import GRADERS_MARK, is_name
from releaserecord.counting.propose.verdicts import (
    holds_flags,
    holds_verdicts,
    is_by_judge,
    is_by_person,
    letter_meanings,
)
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.readers.numbers import looks_like_number
from releaserecord.counting.rows.interpret.words import TRUTH

_MOST = 8
_GOOD = (
    r".*\b(grounded|faithful|relevan|safe|valid|pass|success|ok\b|correct|cite|complian|helpful|polite|accura|check).*"
)
_BAD = r".*\b(error|wrong|incorrect|fail|hallucinat|toxic|unsafe|harm|violat|leak|pii|invalid|irrelevan|jailbr).*"
_NEGATED = r"(.* )?(no|not|non)\b.*|.* (free|ok|pass|passed|safe)"
_SPENT = r".*\b(latency|duration|elapsed|ttft|ms|seconds|(response|total|run|completion) time|cost|usd|tokens)\b.*"
_RATING = r".*\b(rating|stars|likert|csat|helpfulness)\b.*"
_UNITS = {"ms": "ms", "s": "s", "sec": "s", "seconds": "s", "tokens": "tokens", "usd": "USD", "eur": "EUR"}
_NAMES_NOTHING = re.compile(r"^(passed|score|metrics_?(meta)?data)\.|[./](success|score|value)$", re.IGNORECASE)
_FIVE_POINTS = {"1", "2", "3", "4", "5"}


@dataclass(frozen=True)
class ProposedCheck:
    """A column of yes or no, or of a grader's scores."""

    name: str
    column: str
    is_score: bool
    """If so, it needs a pass mark, which only the user can give."""
    expect: bool | None
    """None if its name does not say which way is good, or that it is about quality at all."""
    judge: str | None
    """Empty if no model is behind it, and None if the user must say."""


@dataclass(frozen=True)
class ProposedMeasure:
    """A column of what was spent, or of ratings."""

    name: str
    column: str
    unit: str | None
    is_rating: bool
    has_five_points: bool


def propose_checks(contents: Contents, free: list[ColumnContents]) -> list[ProposedCheck]:
    """One check for each name. Where a grader gives both a verdict and a score, it is the verdict."""
    columns = [column for column in free if _could_be_check(contents, column)]
    checks: dict[str, ProposedCheck] = {}
    for column in sorted(columns, key=lambda column: not _says_yes_or_no(column)):
        is_score = not _says_yes_or_no(column)
        expect = None if is_score else _expected(column)
        name = _short_name(column)
        checks.setdefault(name, ProposedCheck(name, column.name, is_score, expect, _judge(contents, column)))
    return sorted(checks.values(), key=lambda check: check.expect is None)[:_MOST]


def propose_measures(contents: Contents, free: list[ColumnContents]) -> list[ProposedMeasure]:
    """The columns of numbers whose names say that they are time, money, tokens or ratings."""
    measures: dict[str, ProposedMeasure] = {}
    for column in free:
        if not _could_be_measure(contents, column):
            continue
        name = _short_name(column)
        unit = _UNITS.get(name.rpartition("_")[2])
        is_rating = column.is_named(_RATING)
        has_five_points = is_rating and {"1", "5"} <= column.words <= _FIVE_POINTS
        measures.setdefault(name, ProposedMeasure(name, column.name, unit, is_rating, has_five_points))
    return list(measures.values())[:_MOST]


def _could_be_check(contents: Contents, column: ColumnContents) -> bool:
    if not _has_usable_name(column) or is_by_person(column):
        return False
    if contents.reader.is_harness and not column.name.startswith(("passed.", "score.")):
        return False
    is_graders_score = GRADERS_MARK.match(column.name) and column.is_named("(.*/)?(score|value)")
    if is_graders_score or column.name.startswith("score."):
        return _says_yes_or_no(column) or _holds_numbers(column)
    return _says_yes_or_no(column)


def _could_be_measure(contents: Contents, column: ColumnContents) -> bool:
    if GRADERS_MARK.match(column.name) or (contents.reader.is_harness and "." in column.name):
        return False
    is_telling = column.is_named(_SPENT) or column.is_named(_RATING)
    return is_telling and _has_usable_name(column) and _holds_numbers(column) and not holds_flags(column)


def _says_yes_or_no(column: ColumnContents) -> bool:
    if holds_verdicts(column) and not letter_meanings(column):
        return column.words <= {"pass", "fail", "passed", "failed"}
    return bool(column.words) and column.words <= TRUTH.keys()


def _holds_numbers(column: ColumnContents) -> bool:
    return bool(column.words) and all(map(looks_like_number, column.words))


def _expected(column: ColumnContents) -> bool | None:
    # One key of a scorer's mapping, such as `passed.grade.incorrect`, may count something bad.
    if holds_verdicts(column) or re.fullmatch(r"passed\.[^.]+", column.name):
        return True
    name = header_key(column.name.rpartition(".")[2])
    if re.fullmatch(_BAD, name):
        return bool(re.fullmatch(_NEGATED, name))
    if re.fullmatch(_GOOD, name):
        return not re.match(r"(.* )?(no|not|non)\b", name)
    return None


def _judge(contents: Contents, column: ColumnContents) -> str | None:
    if contents.reader.is_harness:
        return contents.run.judge_of(column.name)
    if GRADERS_MARK.match(column.name) or is_by_judge(column):
        return None
    return ""


def _has_usable_name(column: ColumnContents) -> bool:
    return is_name(column.name) and bool(_short_name(column))


def _short_name(column: ColumnContents) -> str:
    return "_".join(re.findall(r"[^\W_]+", _NAMES_NOTHING.sub("", column.name).lower()))
