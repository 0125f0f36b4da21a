"""Picks the columns to slice by. Sliced by a result, every slice would be all right or all wrong."""

import re
from dataclasses import dataclass, field

from releaserecord.bundle.rules.dimensions import check_dimension
from releaserecord.counting.propose.checks import is_about_quality
from releaserecord.counting.propose.contents import ColumnContents, Contents
from releaserecord.counting.propose.names import GRADERS_MARK, NAMES, QUALITY, is_by_judge, is_by_person
from releaserecord.counting.propose.roles import Roles
from releaserecord.counting.telling import ERROR_ROLES, calls_for

_MOST_VALUES = 30
_PRIVATE = r"(.* )?(question|prompt|query|input|output|answer|response|completion|text|message|comment|user|customer)"
_MEASUREMENT_LIST_OR_QUESTION = r"-?[0-9]*[.,][0-9]*[1-9][0-9]*|[\[{].*|.*\?"
_RESULT = "|".join(
    f"{NAMES[role].plain}|{NAMES[role].possible}"
    for role in ("outcome", "label", "prediction", "positive_score", "score", "abstained", "rank", QUALITY)
)


@dataclass
class Slices:
    """The names of the columns that have few enough values. Each is in one of these lists, or in a question."""

    proposed: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)
    """Only the user can tell whether these describe the request."""
    results: list[str] = field(default_factory=list)


def propose_slices(contents: Contents, roles: Roles, free: list[ColumnContents]) -> Slices:
    """`free` are the columns that have no other use."""
    slices = Slices()
    for column in free:
        if not _is_dimension(contents, column):
            continue
        is_asked_about = any(column in candidates for candidates in roles.questions.values())
        if _is_a_result(contents, roles, column):
            if not is_asked_about:
                slices.results.append(column.name)
        elif is_asked_about or _is_doubtful(column):
            slices.doubtful.append(column.name)
        else:
            slices.proposed.append(column.name)
    return slices


def _is_dimension(contents: Contents, column: ColumnContents) -> bool:
    if not column.name.startswith(contents.reader.slice_prefixes) or column.is_named(_PRIVATE):
        return False
    most_values = max(2, contents.rows // 4)
    if not 2 <= len(column.values) <= (min(most_values, _MOST_VALUES) if column.holds_numbers else most_values):
        return False
    would_be_refused = any(check_dimension(column.name, column.values, ()))
    return not would_be_refused and all(map(_is_short_name, column.values))


def _is_short_name(value: str) -> bool:
    return len(value) <= 40 and len(value.split()) <= 4 and not re.fullmatch(_MEASUREMENT_LIST_OR_QUESTION, value)


def _is_a_result(contents: Contents, roles: Roles, column: ColumnContents) -> bool:
    if column.is_named(_RESULT) or column.holds_verdicts or GRADERS_MARK.match(column.name):
        return True
    if any(calls_for(role, column.name) for role in ERROR_ROLES):
        return True
    if column.holds_flags:
        is_an_opinion = is_about_quality(column) or is_by_judge(column.name) or is_by_person(column.name)
        if is_an_opinion or "outcome" in roles.needed or "label" in roles.needed:
            return True
    return _holds_the_classes(roles, column) or _restates_the_result(contents, roles, column)


def _holds_the_classes(roles: Roles, column: ColumnContents) -> bool:
    """As another model's predictions do. Flags and numbers are shared by too many things to tell."""
    if not (roles.kind.has_classes and roles.has("label")) or column.holds_flags or column.holds_numbers:
        return False
    return 2 * len(column.results & roles.columns["label"].results) > len(column.results)


def _restates_the_result(contents: Contents, roles: Roles, column: ColumnContents) -> bool:
    """Whether the outcome, or the match of a label and a prediction, always tells what it holds."""
    if outcome := roles.columns.get("outcome"):
        read, result, most_values = outcome.alias, f"fold({outcome.alias})", len(outcome.values)
    elif roles.has("label") and roles.has("prediction") and column.holds_flags:
        label, prediction = roles.columns["label"].alias, roles.columns["prediction"].alias
        read, result, most_values = f"{label}, {prediction}", f"fold({label}) = fold({prediction})", 2
    else:
        return False
    if len(column.values) > most_values:
        return False
    met = f"SELECT DISTINCT {column.alias}, {read} FROM {contents.loaded.view}"
    varies = f"SELECT 1 FROM ({met}) GROUP BY {result} HAVING count(DISTINCT fold({column.alias})) > 1"
    return not contents.engine.all(varies)


def _is_doubtful(column: ColumnContents) -> bool:
    return column.holds_flags or is_about_quality(column) or len(column.values) > _MOST_VALUES
