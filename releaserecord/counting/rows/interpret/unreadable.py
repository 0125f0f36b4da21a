"""Says which cells cannot be counted, and what to do about them."""

from collections.abc import Iterator
from typing import NamedTuple

from releaserecord.counting.readers.loaded import SHOWN
from releaserecord.counting.rows.interpret.checks import CheckColumn, Verdict
from releaserecord.counting.rows.interpret.words import CONTRADICTION, is_larger_number
from releaserecord.counting.rows.load.file import NUMBER_ROLES, RowsFile
from releaserecord.problems import Problem, quoted, suggest
from releaserecord.record.base import LARGEST_COUNT
from releaserecord.text import fold

_CELLS_LOOKED_AT = 50
_GAP_WORDS = {"nan", "na", "n/a", "#n/a", "<na>", "null", "none", "\\n"}


class _Fault(NamedTuple):
    code: str
    message: str
    fix: str | None = None


_CONTRADICTED = _Fault(
    "counts-disagree",
    "the outcome contradicts the label and the prediction",
    "correct it, or write `columns: {outcome: none}`",
)


def unreadable_cells(file: RowsFile, role: str, rows: str) -> Problem:
    """The problem with the relation `rows`, in each of which the cell of this role cannot be read."""
    if role == CONTRADICTION:
        fault = _CONTRADICTED
    elif file.has(role):
        fault = _fault_in_column(file, role, _first_words(file, "r_" + role, rows))
    else:
        fault = _fault_in_comparison(_first_words(file, "r_label", rows))
    if joined := file.joined_file_of(role):
        # A cell is shown in the file that holds it. A request that this file lacks is shown among the rows.
        in_joined = f"row IN (SELECT {joined.row_column} FROM {rows})"
        if found := joined.loaded.find(file.engine, joined.loaded.view, in_joined, "r_id"):
            return joined.loaded.problem(fault.code, fault.message, found.rows, found.total, fault.fix)
    first, total = file.engine.all(f"SELECT min(row, {SHOWN}), count(*) FROM {rows}")[0]
    return file.loaded.problem(fault.code, fault.message, first, total, fault.fix)


def _first_words(file: RowsFile, column: str, rows: str) -> list[str]:
    cells = file.engine.value(f"SELECT arg_min({column}, row, {_CELLS_LOOKED_AT}) FROM {rows}")
    return list({fold(cell): cell.strip() for cell in cells}.values())


def _fault_in_comparison(labels: list[str]) -> _Fault:
    """Why a free-text label and its prediction give no outcome."""
    if labels[0].startswith("["):
        fix = "if any answer in the list is right, or only the whole list, say which in an `outcome` column"
        return _Fault("unknown-word", "the label is a list that holds the prediction", fix)
    fix = "list it under `values.unlabelled` if it marks a gap, or under `values.right` if it is a real answer"
    return _Fault("unknown-word", f"label and prediction are both {quoted(labels)}", fix)


def _fault_in_column(file: RowsFile, role: str, words: list[str]) -> _Fault:
    shown = quoted(words, SHOWN) if any(words) else "nothing"
    held = f"the {role} column `{file.loaded.column('r_' + role)}` holds {shown}"
    otherwise = f"if the column means something else, write `columns: {{{role}: none}}`"
    if role in NUMBER_ROLES:
        return _Fault("bad-number", f"{held}, where an answer needs a finite number")
    if role in ("label", "prediction"):
        return _Fault("unknown-class", f"{held}, which is not in `classes`", _fix_for_class(file, role, words))
    if role == "audit" and file.kind.has_classes:
        return _Fault("unknown-class", f"{held}, which is not in `classes`", f"give people's class; {otherwise}")
    if role in ("outcome", "review"):
        listed = "every value, 1 and 0 too," if any(is_larger_number(fold(word)) for word in words) else "it"
        fix = f"list {listed} under `rows.values`; {otherwise}"
        return _Fault("unknown-word", f"{held}, which is no known outcome", fix)
    fix = f"use true/false, yes/no or 1/0; {otherwise}"
    return _Fault("unknown-word", f"{held}, which is neither true nor false", fix)


def _fix_for_class(file: RowsFile, role: str, words: list[str]) -> str:
    """A word for a gap that is made a class would be counted as an answer, or as the truth."""
    gaps = [word for word in words if fold(word) in _GAP_WORDS]
    if not gaps:
        known = file.terms.class_words or file.terms.classes
        return f"add it to `classes`, or list it under `rows.values`; {suggest(words[0], known)}"
    meaning = "unlabelled" if role == "label" else "escalated"
    return f"list {quoted(gaps)} under `rows.values.{meaning}` if it marks a gap; add only real classes to `classes`"


def unreadable_counts(file: RowsFile) -> Iterator[Problem]:
    """A `count` column must hold whole numbers whose sum a record can store."""
    if not file.has("count"):
        return
    is_whole = f"r_count_number BETWEEN 0 AND {LARGEST_COUNT} AND r_count_number = n AND r_count = ''"
    as_written = "CASE WHEN r_count = '' THEN coalesce(r_count_number::VARCHAR, '') ELSE r_count END"
    found = file.loaded.find(file.engine, file.rows, f"NOT coalesce({is_whole}, false)", as_written)
    if found:
        fix = "a count is a whole number from 0; if the column means something else, write `count: none`"
        yield file.loaded.problem("bad-number", f"the count column holds {found.shown}", found.rows, found.total, fix)
    elif file.engine.value(f"SELECT sum(n) FROM {file.rows}") > LARGEST_COUNT:
        message = f"the counts add up to over the limit of {LARGEST_COUNT:,}"
        yield Problem("over-limit", message, file=str(file.loaded.path))


def unreadable_check(file: RowsFile, check: CheckColumn, answers: str) -> Problem:
    """The problem with a check that cannot be read in some rows of the relation `answers`."""
    at_fault = f"(FROM {answers} WHERE {check.verdict} = {Verdict.UNREADABLE})"
    holder = file.loaded
    # A cell is shown in the file that holds it.
    if joined := file.joined_file_with(check.alias):
        holder = joined.loaded
        at_fault = f"(FROM {holder.view} WHERE row IN (SELECT {joined.row_column} FROM {at_fault}))"
    found = holder.find(file.engine, at_fault, "true", check.alias)
    assert found is not None
    held = f"the column `{file.loaded.column(check.alias)}` holds {found.shown}"
    gaps = "list a word for a gap under `rows.values.unlabelled`"
    if check.check.needs_number:
        message = f"{held}, where the check `{check.name}` needs a finite number"
        fix = f"a check of yes or no takes no `at_least` or `at_most`; {gaps}"
        return holder.problem("bad-number", message, found.rows, found.total, fix)
    message = f"{held}, where the check `{check.name}` needs a yes or a no"
    fix = f"use true/false, yes/no or 1/0; give a check on a number `at_least` or `at_most`; {gaps}"
    if check.check.expect is False:
        fix = f"if the cells say whether it passed, as pass/fail or right/wrong do, remove `expect: false`; else {fix}"
    return holder.problem("unknown-word", message, found.rows, found.total, fix)
