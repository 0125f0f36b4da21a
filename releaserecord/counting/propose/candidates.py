"""Which columns a role could have: those that their names suggest, less those that their values rule out."""

from collections.abc import Callable
from itertools import islice

from releaserecord.bundle import limits
from releaserecord.counting.propose.contents import ColumnContents
from releaserecord.counting.propose.names import (
    GRADERS_MARK,
    NAMES,
    NOT_ONLY_OF_ANSWERS,
    QUALITY,
    Names,
    is_by_judge,
    is_name,
    is_of_a_part,
)

_MOST_OUTCOME_WORDS = 8
_MOST_POINTS = 11
"""As on a scale from 0 to 10."""


def could_be(role: str, column: ColumnContents) -> bool:
    """False where its values rule it out."""
    return bool(column.words) and _VALUES_ALLOW.get(role, _holds_no_lists)(column)


def named(role: str, columns: list[ColumnContents], names: Names | None = None) -> list[ColumnContents]:
    """Those whose names say that they have the role."""
    pattern = (names or NAMES[role]).plain
    fitting = [column for column in columns if column.is_named(pattern) and could_be(role, column)]
    if role in ("outcome", "score"):
        return list(filter(_is_of_whole_answers, fitting))
    return fitting


def suggested(role: str, columns: list[ColumnContents], names: Names | None = None) -> list[ColumnContents]:
    """Those whose names say or suggest it, with the plainest first."""
    names = names or NAMES[role]
    plain = named(role, columns, names)
    others = [column for column in columns if column.is_named(f"{names.plain}|{names.possible}")]
    return plain + [column for column in others if column not in plain and could_be(role, column)]


def every_candidate(role: str, columns: list[ColumnContents], names: Names | None = None) -> list[ColumnContents]:
    """All that are not ruled out: first by their names, and then by how well their values suit."""
    first = suggested(role, columns, names)
    others = [column for column in columns if column not in first and could_be(role, column)]
    if role in ("outcome", "label"):
        others.sort(key=lambda column: (not column.holds_verdicts, not column.holds_flags, len(column.values)))
    return first + sorted(others, key=_numbers_the_rows)


def _numbers_the_rows(column: ColumnContents) -> bool:
    return column.holds_numbers and not (column.holds_fractions or column.repeats)


def could_be_classes(column: ColumnContents, rows: int) -> bool:
    """Whether it holds a few short names, each on several rows."""
    most_classes = min(limits.CLASSES, max(3, rows // 3))
    if not 2 <= len(column.values) <= most_classes:
        return False
    return all(map(is_name, column.values)) and not (column.holds_fractions or column.holds_lists)


def _is_of_whole_answers(column: ColumnContents) -> bool:
    """A `success` that never varies may only say that each call went through."""
    is_of_calls = column.is_named(NOT_ONLY_OF_ANSWERS) and len(column.results) < 2
    return not is_of_calls and not is_of_a_part(column.name)


def _holds_no_lists(column: ColumnContents) -> bool:
    return not column.holds_lists


def _is_ever_filled(column: ColumnContents) -> bool:
    return not column.words <= {"[]", "{}"}


def _could_be_outcome(column: ColumnContents) -> bool:
    is_a_rating = column.is_named(NAMES[QUALITY].plain) and column.holds_amounts and len(column.results) > 2
    commonest = islice(column.values.items(), _MOST_OUTCOME_WORDS)
    # A few rows may hold an error's message in place of a word.
    are_few_words = sum(rows for value, rows in commonest if is_name(value)) >= 0.9 * sum(column.values.values())
    return are_few_words and not (is_a_rating or column.holds_lists)


def _could_be_signal(column: ColumnContents) -> bool:
    """What a grader made of the answer is not known when the system decides whether to give it."""
    is_graded = column.is_named(NAMES[QUALITY].plain) or GRADERS_MARK.match(column.name) or is_by_judge(column.name)
    are_points = not column.holds_fractions and len(column.results) <= _MOST_POINTS
    is_marked_in_points = are_points and not column.is_named(NAMES["score"].plain)
    return column.holds_amounts and not is_graded and not is_marked_in_points


_VALUES_ALLOW: dict[str, Callable[[ColumnContents], bool]] = {
    "outcome": _could_be_outcome,
    "abstained": _could_be_outcome,
    "label": _is_ever_filled,
    "prediction": _is_ever_filled,
    "audit": lambda column: column.holds_amounts or all(map(is_name, column.values)),
    "score": _could_be_signal,
    "positive_score": lambda column: column.holds_amounts,
    QUALITY: lambda column: column.holds_amounts,
    "rank": lambda column: column.holds_numbers and not column.holds_fractions,
    "retrieved": lambda column: column.holds_lists and _is_ever_filled(column),
    "relevant": lambda column: column.holds_lists and _is_ever_filled(column),
}
