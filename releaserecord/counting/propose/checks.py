"""Picks the columns that could be checks and measures. It proposes no limit."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import count

from releaserecord.counting.propose.contents import ColumnContents, Contents
from releaserecord.counting.propose.names import GRADERS_MARK, NAMES, QUALITY, is_by_judge, is_by_person, is_name
from releaserecord.counting.propose.roles import Roles
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.readers.numbers import plain_number
from releaserecord.counting.rows.interpret.words import MARKERS, TRUTH

_GOOD = (
    r".*\b(grounded|faithful|relevan|safe|valid|pass|success|ok\b|correct|cite|complian|helpful|polite|accura|check).*"
)
_BAD = r".*\b(error|wrong|incorrect|fail|hallucinat|toxic|unsafe|harm|violat|leak|pii|invalid|irrelevan|jailbr).*"
_NEGATED = r"(.* )?(no|not|non)\b.*|.* (free|ok|pass|passed|safe)"
_SPENT = (
    r".*\b(latency|(run)?duration|elapsed|ttft|ms|seconds|(response|total|run|completion) time|cost|usd|tokens)\b.*"
)
_UNITS = {"ms": "ms", "s": "s", "sec": "s", "seconds": "s", "tokens": "tokens", "usd": "USD", "eur": "EUR"}
_NAMES_NOTHING = re.compile(r"^(passed|score|metrics_?(meta)?data)\.|[./](success|score|value)$", re.IGNORECASE)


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
    """A column of what was spent, or of grades; or how far a numeric prediction is from its label."""

    name: str
    column: str | None
    of: str | None = None
    unit: str | None = None
    is_rating: bool = False
    judge: str | None = ""
    """As for a check."""
    needs_range: bool = False
    """The values cannot give it, as they need not reach the ends of their scale."""
    seen: tuple[float, float] | None = None
    """The least and the greatest in the file, if a range is needed and all are plain numbers."""


def propose_checks(contents: Contents, free: list[ColumnContents]) -> list[ProposedCheck]:
    """Where a grader gives both a verdict and a score, it is the verdict."""
    columns = [column for column in free if _could_be_check(contents, column)]
    checks: dict[str, ProposedCheck] = {}
    for column in sorted(columns, key=lambda column: not _says_yes_or_no(column)):
        is_score = not _says_yes_or_no(column)
        expect = None if is_score else _expected(column)
        name = _short_name(column)
        if not (is_score and name in checks):
            name = _unused(name, checks)
            checks[name] = ProposedCheck(name, column.name, is_score, expect, _judge(contents, column))
    return sorted(checks.values(), key=lambda check: check.expect is None)


def propose_quality(contents: Contents, roles: Roles) -> ProposedMeasure | None:
    """The measure that leads a `scores` evaluation, once its columns are settled."""
    if not roles.kind.has_quality:
        return None
    if column := roles.columns.get(QUALITY):
        name = _short_name(column) if _has_usable_name(column) else QUALITY
        # Whether a model gave it decides what the record can prove, and few names tell.
        judge = _judge(contents, column) if contents.reader.is_harness or is_by_person(column.name) else None
        seen = _seen(contents, column)
        return ProposedMeasure(name, column.name, is_rating=True, judge=judge, needs_range=True, seen=seen)
    if roles.has("label") and roles.has("prediction"):
        return ProposedMeasure("miss", None, of="absolute_error", needs_range=True)
    return None


def propose_measures(contents: Contents, free: list[ColumnContents], taken: Iterable[str]) -> list[ProposedMeasure]:
    """The columns of numbers whose names say that they are time, money, tokens or grades. `taken` names are avoided."""
    measures, names = [], set(taken)
    for column in free:
        if not _could_be_measure(contents, column):
            continue
        name = _short_name(column)
        unit = _UNITS.get(name.rpartition("_")[2])
        is_rating = _is_a_grade(column)
        name = _unused(f"{name}_score" if is_rating and name in names else name, names)
        names.add(name)
        needs_range = _has_negative_number(contents, column)
        seen = _seen(contents, column) if needs_range else None
        judge = _judge(contents, column) if is_rating else ""
        measures.append(ProposedMeasure(name, column.name, None, unit, is_rating, judge, needs_range, seen))
    return measures


def is_about_quality(column: ColumnContents) -> bool:
    """Whether its name speaks of something good or bad in an answer."""
    return column.is_named(f"{_GOOD}|{_BAD}")


def _could_be_check(contents: Contents, column: ColumnContents) -> bool:
    if not _has_usable_name(column) or is_by_person(column.name):
        return False
    if contents.reader.is_harness and not column.name.startswith(("passed.", "score.")):
        return False
    return _says_yes_or_no(column) or (_is_graders_score(column) and column.holds_numbers)


def _could_be_measure(contents: Contents, column: ColumnContents) -> bool:
    if not _has_usable_name(column) or not column.holds_amounts:
        return False
    if contents.reader.is_harness and "." in column.name:
        return column.name.startswith("score.")
    if GRADERS_MARK.match(column.name):
        return _is_graders_score(column)
    return column.is_named(_SPENT) or _is_a_grade(column)


def _is_graders_score(column: ColumnContents) -> bool:
    is_marked = GRADERS_MARK.match(column.name) is not None and column.is_named("(.*/)?(score|value)")
    return is_marked or column.name.startswith("score.")


def _is_a_grade(column: ColumnContents) -> bool:
    return _is_graders_score(column) or column.is_named(f"{NAMES[QUALITY].plain}|{NAMES[QUALITY].possible}")


def _says_yes_or_no(column: ColumnContents) -> bool:
    words = column.words.difference(MARKERS)
    return bool(words) and (words <= TRUTH.keys() or words <= {"pass", "fail", "passed", "failed"})


def _has_negative_number(contents: Contents, column: ColumnContents) -> bool:
    is_negative = f"regexp_matches({column.alias}, '^ *-[0.,]*[1-9]')"
    return bool(contents.engine.all(f"SELECT 1 FROM {contents.loaded.view} WHERE {is_negative} LIMIT 1"))


def _seen(contents: Contents, column: ColumnContents) -> tuple[float, float] | None:
    if any("," in value for value in column.values):
        return None
    numbers = f"SELECT {plain_number(column.alias)} AS number FROM {contents.loaded.view}"
    ends = f"SELECT min(number), max(number) FROM ({numbers}) WHERE isfinite(number)"
    ((least, greatest),) = contents.engine.all(ends)
    return None if least is None else (least, greatest)


def _expected(column: ColumnContents) -> bool | None:
    # One key of a scorer's mapping, such as `passed.grade.incorrect`, may count something bad.
    if column.holds_verdicts or re.fullmatch(r"passed\.[^.]+", column.name):
        return True
    name = header_key(column.name.rpartition(".")[2])
    if re.fullmatch(_BAD, name):
        return bool(re.fullmatch(_NEGATED, name))
    if re.fullmatch(_GOOD, name):
        return not re.match(r"(.* )?(no|not|non)\b", name)
    return None


def _judge(contents: Contents, column: ColumnContents) -> str | None:
    if contents.reader.is_harness:
        return contents.loaded.run.judge_of(column.name)
    if GRADERS_MARK.match(column.name) or is_by_judge(column.name):
        return None
    return ""


def _unused(name: str, names: Container[str]) -> str:
    numbered = (f"{name}_{number}" for number in count(2))
    return name if name not in names else next(one for one in numbered if one not in names)


def _has_usable_name(column: ColumnContents) -> bool:
    return is_name(column.name) and bool(_short_name(column))


def _short_name(column: ColumnContents) -> str:
    return "_".join(re.findall(r"[^\W_]+", _NAMES_NOTHING.sub("", column.name).lower()))
