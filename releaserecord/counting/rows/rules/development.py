"""Rules on the rows that a threshold or cutoff was chosen on."""

from collections.abc import Iterator
from typing import NamedTuple

from releaserecord.counting.rows.count.digests import row_digests_of
from releaserecord.counting.rows.load.file import LoadedRows, RowsFile
from releaserecord.problems import Problem, refuse_if_any


class DevelopmentFiles(NamedTuple):
    held_out: RowsFile
    development: LoadedRows


def shares_no_request(files: DevelopmentFiles) -> Iterator[Problem]:
    """A threshold looks better than it is on the requests that it was chosen on."""
    held_out, development = files
    loaded = development.loaded
    if loaded.digest == held_out.loaded.digest and loaded.where == held_out.loaded.where:
        yield _same_rows(development)
        return
    for role in _naming_roles(held_out, development):
        is_shared = f"tidy(r_{role}) IN (SELECT tidy(r_{role}) FROM {held_out.kept_rows})"
        found = loaded.find(development.engine, development.kept_rows, is_shared, f"r_{role}")
        if found:
            message = f"the development rows share {role}s with the held-out rows, such as {found.shown}"
            yield loaded.problem("development-overlap", message, found.rows, found.total)
            return


def can_be_compared(files: DevelopmentFiles) -> Iterator[Problem]:
    """The record says that these rows were checked for overlap, which takes ids or groups in both files."""
    held_out, development = files
    if not _common_roles(held_out, development):
        message = "development rows cannot be checked for overlap without ids"
        fix = "give both files an `id` column, or remove `development`"
        yield Problem("development-overlap", message, fix=fix, file=str(development.loaded.path))


def check_apart(held_out: RowsFile, development: RowsFile) -> None:
    """For choosing a threshold, where the files need no ids. Raises Refusal if they overlap, or are plainly one set."""
    refuse_if_any(shares_no_request(DevelopmentFiles(held_out, development)))
    if _common_roles(held_out, development):
        return
    if set(row_digests_of(held_out, "")) & set(row_digests_of(development, "")):
        refuse_if_any([_same_rows(development)])


def _same_rows(development: LoadedRows) -> Problem:
    path = development.loaded.path
    return Problem("development-overlap", f"the development rows in {path.name} are the held-out rows", file=str(path))


def _common_roles(held_out: LoadedRows, development: LoadedRows) -> list[str]:
    return [role for role in ("group", "id") if held_out.has(role) and development.has(role)]


def _naming_roles(held_out: RowsFile, development: LoadedRows) -> list[str]:
    """Ids that repeat from group to group, such as epoch numbers or a ranking's documents, name no request."""
    roles = _common_roles(held_out, development)
    if roles != ["group", "id"]:
        return roles
    mostly_distinct = f"SELECT 2 * count(DISTINCT tidy(r_id)) > count(*) FROM {held_out.kept_rows}"
    if held_out.kind.has_hits or not held_out.engine.value(mostly_distinct):
        return ["group"]
    return roles
