"""The columns and words through which a file was read, as a record may show them."""

from releaserecord.bundle.rows import Columns
from releaserecord.counting.privacy import shown_name, shown_words
from releaserecord.counting.rows.file import RowsFile
from releaserecord.counting.rows.joining import JoinedFile
from releaserecord.record.reading import Join, Mapping

_TABLE_OPTIONS = ("sheet", "records", "match", "subtotals")
_RESULTS = {"r_prediction", "r_outcome", "r_score", "r_positive_score", "r_abstained", "r_rank"}


def mapping_of(file: RowsFile) -> Mapping:
    """A harness's own columns are left out unless the bundle names them, as the user's file has no such columns."""
    rows = file.instructions.rows
    reader = file.loaded.reader
    columns = {}
    for role in Columns.model_fields:
        if file.has(role) and _is_users_column(file, role):
            columns[role] = shown_name(file.loaded.column(f"r_{role}"))
    options = {}
    for key in (*reader.option_keys, *_TABLE_OPTIONS):
        value = getattr(rows, key)
        if value:
            options[key] = shown_name(value)
    values = {meaning: shown_words(words) for meaning, words in rows.values if words}
    if file.loaded.run.lower_is_better:
        values = {"right": ["0"], "wrong": ["1"]} | values
    return Mapping(columns=columns, values=values, options=options, joins=[_join(file, one) for one in file.joined])


def _is_users_column(file: RowsFile, role: str) -> bool:
    is_named = getattr(file.instructions.rows.columns, role)
    return bool(is_named or file.joined_file_of(role) or not file.loaded.reader.is_harness)


def _join(file: RowsFile, joined: JoinedFile) -> Join:
    columns = dict.fromkeys(joined.loaded.column(alias) for alias in joined.aliases)
    instructions = file.instructions
    results = {*_RESULTS, *instructions.check_aliases.values(), *instructions.measure_aliases.values()}
    return Join(
        sha256=joined.loaded.digest.sha256,
        columns=[shown_name(column) for column in columns],
        rows=file.engine.value(f"SELECT count(*) FROM {joined.loaded.view}"),
        holds_results=not results.isdisjoint(joined.aliases),
    )
