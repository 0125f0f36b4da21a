"""Rows of a grid that are no requests: the header again, and a total at the end."""

import re

from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import SHOWN, Loaded
from releaserecord.counting.readers.reader import Job
from releaserecord.problems import Refusal
from releaserecord.text import fold

TOTAL = "((.* )?(sub)?totals?|sum|average|avg|mean|overall):?"
"""Matches the folded name of a row that adds up others."""
_ONLY_A_TOTAL = "((grand|overall|sum|running|all) )?((sub[ -]?)?totals?|sum|average|avg|mean|overall):?"
_LONGEST_TOTAL = 19


def refuse_strays(job: Job, loaded: Loaded) -> None:
    """Raises Refusal if the header is repeated, or the last row is a total."""
    _refuse_repeated_header(job, loaded)
    _refuse_final_total(job, loaded)


def _refuse_repeated_header(job: Job, loaded: Loaded) -> None:
    aliases = [alias for alias in loaded.found if alias not in job.wanted.numeric]
    if len(aliases) < 2:
        return  # one cell may equal its column's name by chance
    is_header = " AND ".join(f"{alias} = ?" for alias in aliases)
    names = [loaded.column(alias) for alias in aliases]
    repeats = job.engine.all(f"SELECT row FROM {loaded.view} WHERE {is_header} LIMIT {SHOWN}", *names)
    if repeats:
        rows = [row for (row,) in repeats]
        raise Refusal(loaded.problem("bad-table", "the header is repeated", rows, len(rows), "remove the repeats"))


def _refuse_final_total(job: Job, loaded: Loaded) -> None:
    leftmost = min(loaded.found, key=lambda alias: loaded.found[alias])
    last = job.engine.all(f"SELECT row, {leftmost} FROM {loaded.view} WHERE row = (SELECT max(row) FROM {loaded.view})")
    if not last:
        return
    row, name = last[0]
    if len(name) > _LONGEST_TOTAL or not re.fullmatch(TOTAL, fold(name)):
        return
    # A name that other rows have too is a value of that column.
    if job.engine.value(f"SELECT count(*) FROM {loaded.view} WHERE {leftmost} = ?", name) > 1:
        return
    if re.fullmatch(_ONLY_A_TOTAL, fold(name)) or _sums_up_others(job, loaded, leftmost, row, name):
        (line,) = loaded.lines([row])
        message = f"the last row ({loaded.unit} {line}) is a total, not a request"
        raise refusal("bad-table", loaded.path, message, "remove that row", line)


def _sums_up_others(job: Job, loaded: Loaded, leftmost: str, row: int, name: str) -> bool:
    """A name such as "Order total" is a request's, unless other rows are called "Order" or its own row is bare."""
    subject = fold(name).rpartition(" ")[0]
    if job.engine.all(f"FROM {loaded.view} WHERE fold({leftmost}) = ? LIMIT 1", subject):
        return True
    words = [alias for alias in loaded.found if alias != leftmost and alias not in job.wanted.numeric]
    if not words:
        return False
    return bool(job.engine.value(f"SELECT concat({', '.join(words)}) = '' FROM {loaded.view} WHERE row = ?", row))
