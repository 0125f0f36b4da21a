"""Rules on which request a row is, and on whether they are all there."""

from collections.abc import Iterator

from releaserecord.counting.rows.load.file import RowsFile
from releaserecord.counting.rows.load.repeats import repeated
from releaserecord.problems import Problem


def run_is_finished(file: RowsFile) -> Iterator[Problem]:
    """A run that stopped early may lack just the samples that went wrong."""
    for loaded in (file.loaded, *(joined.loaded for joined in file.joined)):
        if loaded.run.unfinished:
            yield loaded.run.unfinished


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
