"""The columns and words through which a file was read, as a record may show them."""

from releaserecord.bundle.rows import Columns
from releaserecord.counting.privacy import shown_name, shown_words
from releaserecord.counting.rows.file import RowsFile
from releaserecord.record.reading import Mapping

_TABLE_OPTIONS = ("sheet", "match", "subtotals")


def mapping_of(file: RowsFile) -> Mapping:
    """A harness's own columns are left out unless the bundle names them, as the user's file has no such columns."""
    rows = file.instructions.rows
    reader = file.loaded.reader
    columns = {}
    for role in Columns.model_fields:
        if file.has(role) and (getattr(rows.columns, role) or not reader.is_harness):
            columns[role] = shown_name(file.loaded.column(f"r_{role}"))
    options = {}
    for key in (*reader.option_keys, *_TABLE_OPTIONS):
        value = getattr(rows, key)
        if value:
            options[key] = shown_name(value)
    values = {meaning: shown_words(words) for meaning, words in rows.values if words}
    if file.loaded.run.lower_is_better:
        values = {"right": ["0"], "wrong": ["1"]} | values
    return Mapping(columns=columns, values=values, options=options)
