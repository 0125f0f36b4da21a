"""Grades each row by its quality, in SQL.

A graded answer is not wrong, but some rules must know which answers a release would gain by losing. Those are the
*poor* ones: they miss the strictest limit that a gate puts on the quality, or with no such limit the kept rows' median.
"""

from releaserecord.counting.rows.interpret.words import SAME, Grade
from releaserecord.counting.rows.load.file import PEOPLES_GRADE, RowsFile
from releaserecord.record.base import LARGEST_COUNT
from releaserecord.record.counted.named import Measure
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds import Mean


def grade_of(file: RowsFile, quality: Mean, number: str) -> str:
    """SQL for the `Grade` of a row's `number`. One out of range is refused in an answer that counts."""
    is_known = is_in_range(number, quality.possible)
    limit = quality.strictest_limit(file.instructions.gates)
    if limit is None:
        limit = file.engine.value(f"SELECT quantile_disc({number}, 0.5) FROM {file.kept_rows} WHERE {is_known}") or 0
    worse, end = ("<", quality.possible.low) if quality.better == "higher" else (">", quality.possible.high)
    is_poor = f"{number} {worse} {_literal(limit)}"
    return f"""CASE WHEN {is_known} THEN CASE WHEN {is_poor} THEN '{Grade.POOR}' ELSE '{Grade.GOOD}' END
        WHEN {number} {worse} {_literal(end)} AND NOT {is_gap(file, quality.measure, number)} THEN '{Grade.BEYOND}'
        ELSE '{Grade.MISSING}' END"""


def is_in_range(number: str, possible: Interval | None) -> str:
    """SQL for whether a measure or a check may have this number. With no range, it may not be negative or huge."""
    low, high = possible or (0, LARGEST_COUNT)
    return f"({number} BETWEEN {_literal(low)} AND {_literal(high)})"


def is_gap(file: RowsFile, measure: Measure, number: str) -> str:
    """SQL for whether a number outside a measure's range only marks a gap, as a 9999 that `rows.values` lists does."""
    words = [] if measure.of else file.instructions.rows.values.unlabelled
    if not words:
        return f"isnan({number})"
    listed = file.engine.constants({"word": "VARCHAR"}, ([word] for word in words))
    return f"(isnan({number}) OR coalesce({number} IN (SELECT try_cast(word AS DOUBLE) FROM {listed}), false))"


def peoples_verdict(quality: Mean) -> str:
    """SQL for the audit's word. As for a judge's grade, an answer is `right` where it has one."""
    return f"CASE WHEN {is_in_range(f'{PEOPLES_GRADE}_number', quality.possible)} THEN '{SAME}' ELSE '' END"


def _literal(number: float) -> str:
    return f"'{number!r}'::DOUBLE"
