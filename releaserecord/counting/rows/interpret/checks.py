"""Reads each check's column as passed, failed or unlabelled.

Checks are no part of an `Outcome`, which they would multiply. They are summed beside `n`, in the same pass.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from releaserecord.counting.rows.interpret.words import DIFFERENT, SAME, VERDICT_WORDS
from releaserecord.counting.rows.load.file import RowsFile
from releaserecord.record.counted.named import Check


class Verdict(IntEnum):
    """What one cell says. In this order, the least of several is the verdict of them all."""

    UNREADABLE = 0
    FAILED = 1
    UNLABELLED = 2
    PASSED = 3


@dataclass(frozen=True)
class CheckColumn:
    """A check whose column the file has."""

    name: str
    check: Check
    alias: str
    verdict: str
    """SQL for a row's `Verdict`."""

    def sum_of(self, verdict: Verdict) -> str:
        """The column of `Requests.sums` that counts the requests with this verdict."""
        return f"{self.alias}_{verdict.name.lower()}"

    @property
    def sums(self) -> Iterator[str]:
        """SQL for those columns. The requests that are in none of them are unlabelled."""
        for verdict in (Verdict.PASSED, Verdict.FAILED, Verdict.UNREADABLE):
            yield f"sum(CASE WHEN {self.verdict} = {verdict} THEN n ELSE 0 END) AS {self.sum_of(verdict)}"


def check_columns(file: RowsFile) -> dict[str, CheckColumn]:
    """By name. A baseline's file may lack some."""
    found = {}
    for name, alias in file.instructions.check_aliases.items():
        if alias in file.loaded.found:
            check = file.instructions.checks[name]
            found[name] = CheckColumn(name, check, alias, _verdict(file, check, alias))
    return found


def passes_all(checks: list[CheckColumn]) -> str:
    """SQL for the outcome word of an answer that is right when it passes all of these."""
    worst = f"least({', '.join(check.verdict for check in checks)})"
    return f"CASE {worst} WHEN {Verdict.PASSED} THEN '{SAME}' WHEN {Verdict.FAILED} THEN '{DIFFERENT}' ELSE '' END"


def _verdict(file: RowsFile, check: Check, alias: str) -> str:
    words = file.vocabulary.check_words
    if check.expect is False:
        words = {word: meaning for word, meaning in words.items() if word not in VERDICT_WORDS}
    cells = file.engine.table(
        f"SELECT cell, fold(cell) AS word FROM (SELECT DISTINCT {alias} AS cell FROM {file.rows})"
    )

    def holds(meaning: str) -> str:
        # Unlike a join, a variable costs nothing in the many queries that do not look at the check.
        variable = file.engine.name()
        listed = file.engine.constants({"word": "VARCHAR"}, ([word] for word in words if words[word] == meaning))
        spellings = f"SELECT coalesce(list(cell), []) FROM {cells} WHERE word IN (FROM {listed})"
        file.engine.all(f"SET VARIABLE {variable} = ({spellings})")
        return f"list_contains(getvariable('{variable}'), {alias})"

    if check.needs_number:
        is_number = f"isfinite({alias}_number)"
        passes, fails = f"{is_number} AND {_within_limits(check, alias)}", is_number
    elif check.expect is False:
        passes, fails = holds("wrong"), holds("right")
    else:
        passes, fails = holds("right"), holds("wrong")
    return f"""(CASE WHEN {passes} THEN {Verdict.PASSED} WHEN {fails} THEN {Verdict.FAILED}
        WHEN {holds("unlabelled")} THEN {Verdict.UNLABELLED} ELSE {Verdict.UNREADABLE} END)"""


def _within_limits(check: Check, alias: str) -> str:
    limits = []
    if check.at_least is not None:
        limits.append(f"{alias}_number >= '{check.at_least!r}'::DOUBLE")
    if check.at_most is not None:
        limits.append(f"{alias}_number <= '{check.at_most!r}'::DOUBLE")
    return " AND ".join(limits)
