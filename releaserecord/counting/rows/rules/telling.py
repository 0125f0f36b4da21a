"""A column that says what it is cannot be ignored. The bundle maps it, or switches its role off with `none`."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.bundle.keys.rows import Columns
from releaserecord.counting.readers.loaded import FoundRows, Loaded
from releaserecord.counting.rows.interpret.keys import among
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.load.file import RowsFile
from releaserecord.counting.telling import ERROR_ROLES, calls_for, is_set
from releaserecord.problems import Problem

_COUNTS_AS = {"error": "errored", "grading_error": "unlabelled"}


@dataclass(frozen=True)
class _TellingColumn:
    """A column with a telling name and no role, in the rows' own file or in a joined one."""

    holder: Loaded
    alias: str
    row_column: str
    """The SQL name, among the rows, of the holder's own `row`."""

    @property
    def name(self) -> str:
        return self.holder.column(self.alias)

    def in_rows(self, rows: str) -> str:
        """A relation with the holder's rows for the requests in the relation `rows`."""
        return f"(FROM {self.holder.view} WHERE row IN (SELECT {self.row_column} FROM {rows}))"

    def problem(self, message: str, found: FoundRows, fix: str) -> Problem:
        return self.holder.problem("ignored-column", message, found.rows, found.total, fix)


def errors_are_not_counted_as_right(requests: Requests) -> Iterator[Problem]:
    """A request that timed out, or whose grader crashed, is often given a pass as a placeholder."""
    engine, right = requests.engine, "good" if requests.kind.is_graded else "right"
    for role in ERROR_ROLES:
        for column in _telling_columns(requests, role):
            # Finding each row's outcome is slower, so a column with no error is cleared without it.
            if not engine.all(f"SELECT 1 FROM {column.holder.view} WHERE {is_set(column.alias)} LIMIT 1"):
                continue
            rows = column.in_rows(_right_answers(requests))
            if found := column.holder.find(engine, rows, is_set(column.alias), f"left({column.alias}, 60)"):
                message = f"the column `{column.name}` holds {found.shown} in rows that would count as {right}"
                yield column.problem(message, found, _how_to_map_errors(requests, role, column.name))


def _how_to_map_errors(requests: Requests, role: str, column: str) -> str:
    if requests.has(role):
        mapped = requests.loaded.column(f"r_{role}")
        return f"`{role}` reads only `{mapped}`: put these there too; if `{column}` means something else, rename it"
    fix = f"in `rows.columns`, write `{role}: {column}` to count those as {_COUNTS_AS[role]}"
    fix += f", or `{role}: none` if the column means something else"
    if requests.instructions.is_baseline:
        fix += "; the baseline shares that mapping, so this release's file needs the column too, even if it is empty"
    return fix


def repeats_have_a_group(file: RowsFile) -> Iterator[Problem]:
    """Fifty epochs of twenty tasks are not a thousand requests."""
    if file.has("group"):
        return
    for column in _telling_columns(file, "group"):
        cells = f"SELECT DISTINCT {column.alias} AS cell FROM {column.in_rows(file.kept_rows)}"
        values = file.engine.value(f"SELECT count(DISTINCT nullif(tidy(cell), '')) FROM ({cells})")
        if values > 1:
            message = (
                f"the column `{column.name}` has {values:,} values, so rows may be repeats, but none has a `group`"
            )
            fix = "in `rows.columns`, give as `group` the column that the repeats of one request share, such as its "
            fix += f"task or question, and not `{column.name}`; if each row is a different request, write `group: none`"
            yield Problem("ignored-column", message, fix=fix, file=str(column.holder.path))
            return


def right_when_overrules_no_outcome(requests: Requests) -> Iterator[Problem]:
    """Beside `right_when`, the outcome says only whether there is an answer. A harness always logs one of its own."""
    if not (requests.instructions.right_when and requests.has("outcome")):
        return
    if requests.loaded.reader.is_harness and not requests.joined_file_of("outcome"):
        return
    wrong = [word for word, meaning in requests.vocabulary.outcomes.items() if meaning == "wrong"]
    says_wrong = among(requests, "r_outcome", wrong)
    if found := requests.loaded.find(requests.engine, _right_answers(requests), says_wrong, "r_outcome"):
        column = requests.loaded.column("r_outcome")
        message = f"the column `{column}` holds {found.shown} in rows that `right_when` would count as right"
        fix = f"make it a check too, as in `checks: {{graded: {{column: {column}}}}}`, and add that to `right_when`; "
        fix += "if the column means something else, write `outcome: none` in `rows.columns`"
        yield requests.loaded.problem("ignored-column", message, found.rows, found.total, fix)


def count_is_meant(file: RowsFile) -> Iterator[Problem]:
    """A row with an id is usually one request, and its `count` one of tokens or tries."""
    if file.has("count") and file.has("id") and not file.instructions.rows.columns.count:
        column = file.loaded.column("r_count")
        message = f"each row has an id, yet the column `{column}` would make it stand for many requests"
        fix = f"in `rows.columns`, write `count: none` if a row is one request, or `count: {column}` if it is that many"
        yield Problem("ignored-column", message, fix=fix, file=str(file.loaded.path))


def _telling_columns(file: RowsFile, role: str) -> list[_TellingColumn]:
    """None are loaded for a role that is switched off. A harness's reader deals with its own errors and repeats."""
    holders = [] if file.loaded.reader.is_harness else [(file.loaded, "row")]
    # A joined file is about this release's answers, and gives a baseline none of its results.
    if not file.instructions.is_baseline:
        holders += [(joined.loaded, joined.row_column) for joined in file.joined]
    with_roles = {file.loaded.column(f"r_{each}") for each in Columns.model_fields if file.has(each)}
    if quality := file.instructions.quality:
        with_roles.add(file.loaded.column(file.instructions.measure_aliases[quality.name]))
    columns = [_TellingColumn(holder, alias, row) for holder, row in holders for alias in holder.noticed]
    return [column for column in columns if calls_for(role, column.name) and column.name not in with_roles]


def _right_answers(requests: Requests) -> str:
    """Those that are left out are among them, as gates are judged with those too."""
    is_right = requests.having(lambda outcome: outcome.right is True and not outcome.is_poor)
    return f"(FROM {requests.rows} WHERE {is_right} AND n > 0)"
