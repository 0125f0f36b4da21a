"""Rules on which request a row is, and on whether they are all there."""

from collections.abc import Iterator

from releaserecord.counting.readers.unusable import EXPORT_ALL, is_named_for_failures
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.load.file import RowsFile
from releaserecord.counting.rows.load.repeats import repeated
from releaserecord.problems import Problem


def run_is_finished(file: RowsFile) -> Iterator[Problem]:
    """A run that stopped early may lack just the samples that went wrong."""
    for loaded in (file.loaded, *(joined.loaded for joined in file.joined)):
        if loaded.run.unfinished:
            yield loaded.run.unfinished


def holds_more_than_the_failures(requests: Requests) -> Iterator[Problem]:
    """A list of what went wrong would say that the system is always wrong and, as a baseline, flatter any other."""
    path = requests.loaded.path
    if not is_named_for_failures(path.name.partition(".")[0]) or requests.kind.is_graded:
        return
    if not any(outcome.right for outcome in requests.outcomes):
        message = f"{path.name} looks like an export of only the failures: its name says so, and no answer is right"
        fix = f"{EXPORT_ALL}; if these are all of them, give the file another name"
        yield Problem("incomplete-log", message, fix=fix, file=str(path))


def every_row_has_its_group(file: RowsFile) -> Iterator[Problem]:
    """Rows with no group would all be counted as one group."""
    if not file.has("group"):
        return
    found = file.loaded.find(file.engine, file.kept_rows, "tidy(r_group) = ''", "r_group")
    if found:
        fix = "give every row its group; if the column means something else, write `columns: {group: none}`"
        yield file.loaded.problem("repeated-id", "the group is empty", found.rows, found.total, fix)


def no_id_is_repeated(file: RowsFile) -> Iterator[Problem]:
    """A request that is counted twice makes every bound tighter than the evidence allows."""
    if not file.has("id"):
        return
    rows = file.kept_rows
    if file.kind.has_hits:
        # A query that was escalated has a row but no hit, and so no id.
        rows = f"(FROM {rows} WHERE r_rank_number IS NOT NULL)"
    yield from repeated(file.engine, file.loaded, rows, file.identity, "r_id", "id")
