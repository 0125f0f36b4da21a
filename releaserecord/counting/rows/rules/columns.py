"""Rules on which column does what. The result may not choose the evidence, or stand in for the truth."""

import re
from collections.abc import Iterator
from itertools import combinations, product

from releaserecord.bundle.keys.rows import Columns
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.rows.load.file import RowsFile, load_ids
from releaserecord.counting.telling import ERROR_ROLES, REPEAT_NUMBER, REQUEST
from releaserecord.problems import Problem

_MANY_ROWS = 10
_PLACE_IN_GROUP = rf"{REPEAT_NUMBER}|step( (id|index|number))?"
"""The names of an id that starts again in each group, as the turns of a run do."""
_CHOOSING_ROLES = ("eligible", "sampled")
_SEPARATE_ROLES = ("label", "prediction", "relevant", "retrieved", "outcome", "audit", *_CHOOSING_ROLES)
"""No two of these may share a column."""
_SIGNALS = ("score", "positive_score", "abstained")
_WEIGHING_ROLES = (*_SIGNALS, *ERROR_ROLES, "count")
"""These decide how much an answer counts, so none may be the column of its label, its outcome or its audit."""
_RESULT_ROLES = ("outcome", "prediction", "retrieved", "review", "audit", *_SIGNALS)
"""`where` may not look at the column of any of these."""
_HARNESS_RESULTS = ("scores", "namedscores", "output", "response", "resps", "filtered resps", "metricsdata")
"""The fields of a harness's log, with all that is nested in them, that its outcome and prediction are made from."""


def each_role_has_its_own_column(file: RowsFile) -> Iterator[Problem]:
    """A column agrees with itself, so as both label and prediction it would make any system perfect."""
    columns = _columns_by_role(file)
    for first, second in (*combinations(_SEPARATE_ROLES, 2), *product(("label", "outcome", "audit"), _WEIGHING_ROLES)):
        if first in columns and columns[first] == columns.get(second):
            message = f"the column `{columns[first]}` has two roles, `{first}` and `{second}`"
            yield decides_result(file, message, "give each role its own column, in `rows.columns`")


def right_when_has_its_own_columns(file: RowsFile) -> Iterator[Problem]:
    """If the score decided what is right, every answer over the threshold would be. An audit would check itself."""
    columns = _columns_by_role(file)
    aliases = file.instructions.check_aliases
    for name, role in product(file.instructions.right_when, ("audit", *_WEIGHING_ROLES, *_CHOOSING_ROLES)):
        if name in aliases and file.has(role) and file.loaded.column(aliases[name]) == columns[role]:
            message = f"`right_when` has the check `{name}`, whose column `{columns[role]}` is also the `{role}`"
            yield decides_result(file, message, f"remove `{name}` from `right_when`, or give `{role}` another column")


def quality_has_its_own_column(file: RowsFile) -> Iterator[Problem]:
    """If the quality chose the answers that count, only good ones would."""
    quality = file.instructions.quality
    if quality is None or quality.measure.of:
        return
    column = file.loaded.column(file.instructions.measure_aliases[quality.name])
    for role in ("audit", "outcome", *_WEIGHING_ROLES, *_CHOOSING_ROLES):
        if file.has(role) and file.loaded.column(f"r_{role}") == column:
            message = f"the column `{column}` holds the `quality`, and is also the `{role}`"
            yield decides_result(file, message, f"in `rows.columns`, remove `{role}` or give it another column")


def no_check_reads_the_outcome(file: RowsFile) -> Iterator[Problem]:
    """Its gate would pass on a judge's word, whatever the audit found. A check in `right_when` replaces the outcome."""
    if not file.has("outcome"):
        return
    column = file.loaded.column("r_outcome")
    for name, alias in file.instructions.check_aliases.items():
        reads_it = alias in file.loaded.found and file.loaded.column(alias) == column
        if reads_it and name not in file.instructions.right_when:
            message = f"the check `{name}` reads `{column}`, which is the `outcome` column"
            yield decides_result(file, message, "remove the check, and gate on `accuracy` or `selective_risk` instead")


def where_ignores_the_result(file: RowsFile) -> Iterator[Problem]:
    """A filter on what the system did can keep only what it did well."""
    results = {column: role for role, column in _columns_by_role(file).items() if role in _RESULT_ROLES}
    named = _columns_of_checks_and_measures(file)
    for index in range(len(file.loaded.where)):
        alias = f"where{index}"
        column = file.loaded.column(alias)
        if column in results:
            message = f"`where` filters on `{column}`, which is the `{results[column]}` column"
        elif column in named:
            message = f"`where` filters on `{column}`, which is the column of {named[column]}"
        elif _is_a_harness_result(file, alias):
            message = f"`where` filters on `{column}`, which holds the harness's result"
        else:
            continue
        fix = "filter only on what was known before the system answered, such as a run or a language"
        yield decides_result(file, message, fix)


def count_is_no_filter(file: RowsFile) -> Iterator[Problem]:
    """A count of 0 drops a row, and nothing shows it as left out. A table of counts may have its empty cells."""
    if not file.has("count"):
        return
    zeros, largest = file.engine.all(f"SELECT count(*) FILTER (r_count_number = 0), max(n) FROM {file.kept_rows}")[0]
    if zeros >= _MANY_ROWS and (file.has("id") or largest <= 1):
        message = f"the count column `{file.loaded.column('r_count')}` is 0 in {zeros:,} rows, which drops them unseen"
        yield decides_result(file, message, "write `count: none`, and leave rows out with `where` or `eligible`")


def repeats_stay_together(file: RowsFile) -> Iterator[Problem]:
    """Ten epochs of one sample are not ten times the evidence. A wider group that keeps them together is fine."""
    loaded = file.loaded
    if not loaded.reader.is_harness:
        return
    role = "group" if "group" in loaded.header else "id"
    if file.has(role) and loaded.column(f"r_{role}") == role:
        return
    unmapped = file.instructions.rows.but(columns=Columns.model_construct())
    as_logged = load_ids(file.engine, loaded.files, unmapped)
    if not as_logged.has(role):
        return
    chosen_group = "tidy(chosen.r_group)" if file.has("group") else "row"
    split_up = f"""SELECT 1 FROM {as_logged.kept_rows} AS logged JOIN {file.rows} AS chosen USING (row)
        GROUP BY logged.r_{role} HAVING count(DISTINCT {chosen_group}) > 1 LIMIT 1"""
    if file.engine.all(split_up):
        message = "the log repeats its requests, and `rows.columns` would count the repeats as separate requests"
        yield decides_result(file, message, f"remove `{role}` from `rows.columns`")


def group_is_no_repeat_number(file: RowsFile) -> Iterator[Problem]:
    """Grouped by epoch, the repeats of one request would count as separate evidence."""
    loaded = file.loaded
    if loaded.reader.is_harness or not file.has("group"):
        return
    group = loaded.column("r_group")
    request = loaded.column("r_id") if file.has("id") else ""
    if not re.fullmatch(REPEAT_NUMBER, header_key(group)) or re.fullmatch(_PLACE_IN_GROUP, header_key(request)):
        return
    if request and _recurs_in_groups(file, "r_id"):
        message = f"`group` and `id` are swapped: `{group}` numbers the repeats, and the same ids recur in its groups"
        fix = f"in `rows.columns`, write `group: {request}` and `id: {group}`; different requests need different ids"
        yield decides_result(file, message, fix)
        return
    for alias in loaded.noticed:
        shared = loaded.column(alias)
        if re.fullmatch(REQUEST, header_key(shared)) and _recurs_in_groups(file, alias):
            message = f"`{group}` numbers the repeats, and each `{shared}` recurs in its groups"
            yield decides_result(file, message, f"in `rows.columns`, write `group: {shared}`")
            return


def _recurs_in_groups(file: RowsFile, alias: str) -> bool:
    """Whether most of a column's values are in several groups."""
    recurs = f"SELECT count(DISTINCT tidy(r_group)) > 1 AS recurs FROM {file.kept_rows} GROUP BY tidy({alias})"
    return bool(file.engine.value(f"SELECT 2 * count(*) FILTER (recurs) > count(*) FROM ({recurs})"))


def _columns_by_role(file: RowsFile) -> dict[str, str]:
    """Role → column. A column called `outcome` is still the outcome when it is not counted, or only chooses rows."""
    columns = {role: file.loaded.column(f"r_{role}") for role in Columns.model_fields if file.has(role)}
    explained = {column for role, column in columns.items() if role not in _CHOOSING_ROLES}
    by_name = {header_key(column): column for column in file.loaded.header if column not in explained}
    for role in ("label", *_RESULT_ROLES):
        if role == "retrieved":
            continue  # where it is no list of hits, it may be anything
        if not getattr(file.instructions.rows.columns, role) and header_key(role) in by_name:
            columns.setdefault(role, by_name[header_key(role)])
    return columns


def _columns_of_checks_and_measures(file: RowsFile) -> dict[str, str]:
    """Column → what reads it, in words."""
    readers = {alias: f"the check `{name}`" for name, alias in file.instructions.check_aliases.items()}
    readers |= {alias: f"the measure `{name}`" for name, alias in file.instructions.measure_aliases.items()}
    return {file.loaded.column(alias): reader for alias, reader in readers.items() if alias in file.loaded.found}


def _is_a_harness_result(file: RowsFile, alias: str) -> bool:
    """A metric may have any name, and is known by being a copy of the outcome."""
    if not file.loaded.reader.is_harness:
        return False
    if header_key(file.loaded.column(alias)).partition(".")[0] in _HARNESS_RESULTS:
        return True
    if not file.has("outcome"):
        return False
    is_copy = f"SELECT bool_and({alias} = r_outcome) AND count(DISTINCT {alias}) > 1 FROM {file.rows}"
    return bool(file.engine.value(is_copy))


def decides_result(file: RowsFile, message: str, fix: str) -> Problem:
    """The mapping would make any system look good."""
    return Problem("mapping-decides-result", message, fix=fix, file=str(file.loaded.path))
