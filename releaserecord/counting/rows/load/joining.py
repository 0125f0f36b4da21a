"""Adds the columns of `rows.join` to a file's rows, by id. It never adds a row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from releaserecord.bundle.keys.rows import Join, Rows
from releaserecord.counting.engine import Engine
from releaserecord.counting.readers.columns import lacks
from releaserecord.counting.readers.loaded import Loaded, Wanted, header_key
from releaserecord.counting.readers.once import read_once
from releaserecord.counting.rows.load import judgements
from releaserecord.counting.rows.load.instructions import FileToJoin, Instructions
from releaserecord.counting.rows.load.repeats import repeated
from releaserecord.problems import Problem, Refusal, quoted, refuse_if_any
from releaserecord.record.base import LARGEST_COUNT

DIGEST_COLUMN = "rows_sha256"
"""A joined file says here which file of rows it was made for, as an audit must. It is checked, and not joined."""
DRAWN_COLUMN = "rows_drawn"
"""A sample says here how many rows it was drawn with. This column too is checked, and not joined."""
_DIGEST = "rows_digest"
_DRAWN = "rows_drawn"
_NEEDED_FACTS = ("r_label", "r_relevant", "spelling", "where")
_OPTIONAL_FACTS = ("r_group", "r_eligible", "r_count")
"""A baseline with no ids can be counted without these."""


@dataclass(frozen=True)
class JoinedFile:
    """A file that added columns to the rows."""

    loaded: Loaded
    aliases: list[str]
    """The wanted columns that it supplied."""
    row_column: str
    """The SQL name, among the rows, of this file's own `row`. It is NULL for an id that this file lacks."""
    given: Join | None = None
    """None for a TREC run's judgements."""


class Joiner:
    """Joins the files that the instructions name, and notes each in `files`."""

    def __init__(self, engine: Engine, instructions: Instructions) -> None:
        self.engine = engine
        self.instructions = instructions
        self.files: list[JoinedFile] = []

    def extend(self, rows: Loaded, wanted: Wanted) -> Loaded:
        """The same rows, with the joined columns. Raises Refusal if a file does not fit them."""
        if self.instructions.judgements is None:
            return self._with_joins(rows, wanted)
        judged = judgements.read_judgements(
            self.engine, rows, self.instructions.judgements, self.instructions.rows, wanted
        )
        self.files.append(JoinedFile(judged, ["r_relevant"], judgements.JUDGED_ROW))
        # Other files may well have rows for the queries that nobody judged.
        queries = self._with_joins(judgements.beside(self.engine, rows, judged), wanted)
        return judgements.only_the_judged(self.engine, queries)

    def _with_joins(self, rows: Loaded, wanted: Wanted) -> Loaded:
        add = self._with_facts if self.instructions.is_baseline else self._with_columns
        for join in self.instructions.joins:
            rows = add(rows, self._read(join, wanted), join.given, wanted)
        return rows

    def _with_columns(self, rows: Loaded, other: Loaded, given: Join, wanted: Wanted) -> Loaded:
        self._require_ids(rows, other)
        refuse_if_any(_made_for_other_rows(self.engine, rows, other))
        if not self.instructions.rows.is_before_format_3:
            refuse_if_any(_drawn_is_no_number(self.engine, other))
        refuse_if_any(_drawn_rows_missing(self.engine, other))
        not_joined = {"", header_key(DIGEST_COLUMN), header_key(DRAWN_COLUMN)}
        not_joined |= {header_key(other.column(key)) for key in _keys(rows, other)}
        names = [name for name in other.header if header_key(name) not in not_joined]
        refuse_if_any([*_used_columns_in_both(rows, other, names, wanted), *_strangers(self.engine, rows, other)])
        if "r_audit" in other.found and not self.instructions.rows.is_before_format_3:
            refuse_if_any(_names_no_rows(rows, other))
        return self._joined(rows, other, given, names, wanted)

    def _with_facts(self, rows: Loaded, other: Loaded, given: Join, wanted: Wanted) -> Loaded:
        """What was asked and what is true hold for every system. A baseline takes what it lacks of those, by any id."""
        lacking = [alias for alias in wanted.columns if alias in other.found and alias not in rows.found]
        facts = self._facts(rows, other)
        results = {other.column(alias) for alias in lacking if not alias.startswith(facts)}
        names = [other.column(alias) for alias in lacking if alias == "r_label" or other.column(alias) not in results]
        if not names:
            return rows
        self._require_ids(rows, other)
        return self._joined(rows, other, given, list(dict.fromkeys(names)), wanted)

    def _facts(self, rows: Loaded, other: Loaded) -> tuple[str, ...]:
        """How the aliases start whose columns say nothing of what one system did."""
        if self.instructions.rows.is_before_format_3:
            return ("r_label",)
        facts = list(_NEEDED_FACTS)
        if "r_id" in rows.found:
            facts += _OPTIONAL_FACTS
        if "r_label" in other.found and "r_label" not in rows.found:
            facts.append("r_sampled")  # beside an outcome, it marks the draw of this release's answers
        return tuple(facts)

    def _read(self, join: FileToJoin, wanted: Wanted) -> Loaded:
        columns = wanted.columns | {_DIGEST: DIGEST_COLUMN, _DRAWN: DRAWN_COLUMN}
        with_checked = replace(wanted, columns=columns, numeric=[*wanted.numeric, _DRAWN])
        return read_joined(self.engine, join, self.instructions.rows, with_checked)

    def _require_ids(self, rows: Loaded, other: Loaded) -> None:
        """Raises Refusal unless each of the file's rows names one request."""
        if "r_id" not in rows.found:
            refuse_if_any([lacks(rows, "id", "`join` goes by id: name its column in `rows.columns.id`")])
        if "r_id" not in other.found:
            fix = f"`join` goes by id: call that column as {rows.path.name} does"
            refuse_if_any([lacks(other, rows.column("r_id"), fix)])
        refuse_if_any(_ids_of_several_groups(self.engine, rows, other))
        refuse_if_any(repeated(self.engine, other, other.view, _identity(_keys(rows, other)), "r_id", "id"))

    def _joined(self, rows: Loaded, other: Loaded, given: Join, names: list[str], wanted: Wanted) -> Loaded:
        aliases = [alias for alias in wanted.columns if alias in other.found and other.column(alias) in names]
        file = JoinedFile(other, aliases, f"joined_row{len(self.files)}", given)
        self.files.append(file)
        columns = ["own.*", f"other.row AS {file.row_column}"]
        for alias in aliases:
            columns.append(f"coalesce(other.{alias}, '') AS {alias}")
            if alias in wanted.numeric:
                columns.append(f"other.{alias}_number")
        source = f"{rows.view} AS own LEFT JOIN {other.view} AS other ON {_same_request(rows, other)}"
        header = rows.header + [name for name in names if name not in rows.header]
        found = rows.found | {alias: header.index(other.column(alias)) for alias in aliases}
        table = self.engine.table(f"SELECT {', '.join(columns)} FROM {source}")
        return replace(rows, header=header, found=found, view=table)


def read_joined(engine: Engine, join: FileToJoin, rows: Rows, wanted: Wanted) -> Loaded:
    """Reads a file that is joined to these `rows`. Raises Refusal."""
    table = rows.for_joined(join.given)
    try:
        return read_once(engine, join.path, table, wanted)
    except Refusal as refused:
        fix = f"give {table.where_to_give('encoding', '')}, such as `cp1252`, `utf-16` or `utf-8`"
        raise Refusal(
            *(replace(one, fix=fix) if one.code == "bad-encoding" else one for one in refused.problems)
        ) from None


def _keys(rows: Loaded, other: Loaded) -> list[str]:
    """The id, within its group where both files have one."""
    return [key for key in ("r_group", "r_id") if key in rows.found and key in other.found]


def _identity(keys: list[str]) -> str:
    return ", ".join(f"tidy({key})" for key in keys)


def _same_request(rows: Loaded, other: Loaded) -> str:
    """SQL that is true where a row of `own` and one of `other` name the same request."""
    return " AND ".join(f"tidy(own.{key}) = tidy(other.{key})" for key in _keys(rows, other))


def _made_for_other_rows(engine: Engine, rows: Loaded, other: Loaded) -> Iterator[Problem]:
    """Verdicts on the last release's answers say nothing about these, though the ids are the same."""
    if _DIGEST not in other.found:
        return
    digest = engine.constants({"sha256": "VARCHAR"}, [[rows.digest.sha256]])
    found = other.find(engine, other.view, f"lower(tidy({_DIGEST})) NOT IN (FROM {digest})", _DIGEST)
    if found:
        message = f"{other.path.name} was made for other rows: its `{DIGEST_COLUMN}` is not that of {rows.path.name}"
        fix = "point `rows` at the very file that it was made for, or label these rows afresh"
        yield other.problem("bad-join", message, found.rows, found.total, fix)


def _names_no_rows(rows: Loaded, audit: Loaded) -> Iterator[Problem]:
    """The last release's audit has the same ids, and would pass for this one's."""
    if _DIGEST not in audit.found:
        message = f"{audit.path.name} holds an audit, but no `{DIGEST_COLUMN}` to say which answers people checked"
        fix = (
            f"if they were those of this very {rows.path.name}, add that column, with {rows.digest.sha256} "
            "in every row; otherwise draw a new audit with `releaserecord sample`"
        )
        yield Problem("bad-join", message, fix=fix, file=str(audit.path))


def _drawn_is_no_number(engine: Engine, other: Loaded) -> Iterator[Problem]:
    """Some cells may be empty, so long as one gives the number."""
    if _DRAWN not in other.found:
        return
    number = f"{_DRAWN}_number"
    is_count = f"coalesce({number} BETWEEN 1 AND {LARGEST_COUNT} AND {number} % 1 = 0, false)"
    as_written = f"coalesce(whole({number}::VARCHAR), {_DRAWN})"
    found = other.find(engine, other.view, f"NOT {is_count} AND tidy({as_written}) != ''", as_written)
    fix = "put back the number of rows that `sample` drew"
    if found:
        message = f"`{DRAWN_COLUMN}` holds {found.shown}, where it needs a whole number from 1"
        yield other.problem("bad-number", message, found.rows, found.total, fix)
    elif not other.find(engine, other.view, is_count, _DRAWN):
        yield Problem("bad-number", f"`{DRAWN_COLUMN}` is empty in every row", fix=fix, file=str(other.path))


def _drawn_rows_missing(engine: Engine, other: Loaded) -> Iterator[Problem]:
    """Without the rows that people found wrong, a sample would pass any system."""
    if _DRAWN not in other.found:
        return
    drawn = engine.value(f"SELECT max(try_cast({_DRAWN}_number AS BIGINT)) FROM {other.view}")
    kept = engine.value(f"SELECT count(*) FROM {other.view}")
    if drawn is not None and kept < drawn:
        message = f"{other.path.name} has only {kept:,} of the {drawn:,} rows that were drawn"
        fix = "keep every drawn row, whatever its verdict, and even if it has none"
        yield Problem("bad-join", message, fix=fix, file=str(other.path))


def _used_columns_in_both(rows: Loaded, other: Loaded, names: list[str], wanted: Wanted) -> Iterator[Problem]:
    """Nothing would show which of the two was counted."""
    taken = {header_key(name) for name in rows.header} & {header_key(name) for name in wanted.columns.values()}
    in_both = [name for name in names if header_key(name) in taken]
    if in_both:
        message = f"{other.path.name} has columns that the rows already have, and that are used: {quoted(in_both)}"
        yield Problem("bad-join", message, fix="remove or rename them in one file", file=str(other.path))


def _strangers(engine: Engine, rows: Loaded, other: Loaded) -> Iterator[Problem]:
    """An id that the rows lack is mistyped, or is a request that was dropped from them."""
    unmatched = (
        f"(SELECT other.* FROM {other.view} AS other ANTI JOIN {rows.view} AS own ON {_same_request(rows, other)})"
    )
    found = other.find(engine, unmatched, "true", "r_id")
    if found:
        message = f"{other.path.name} has ids that {rows.path.name} lacks, such as {found.shown}"
        if "r_group" in _keys(rows, other):
            message += ", in the groups that it gives them"
        yield other.problem("bad-join", message, found.rows, found.total)


def _ids_of_several_groups(engine: Engine, rows: Loaded, other: Loaded) -> Iterator[Problem]:
    """Without its group, an id that starts again in each group does not say which request is meant."""
    if "r_group" not in rows.found or "r_group" in other.found:
        return
    recurring = f"SELECT tidy(r_id) FROM {rows.view} GROUP BY 1 HAVING count(DISTINCT tidy(r_group)) > 1"
    found = other.find(engine, other.view, f"tidy(r_id) IN ({recurring})", "r_id")
    if found:
        message = f"{rows.path.name} has the id {found.shown} in several groups, and {other.path.name} names no group"
        yield other.problem("bad-join", message, found.rows, found.total, f"add the column `{rows.column('r_group')}`")
