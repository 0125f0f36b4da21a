"""Says which cells of a check cannot be counted."""

from releaserecord.counting.rows.checks import CheckColumn, Verdict
from releaserecord.counting.rows.file import RowsFile
from releaserecord.problems import Problem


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
