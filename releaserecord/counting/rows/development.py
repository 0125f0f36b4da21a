"""The rows on which a threshold or cutoff was chosen."""

from releaserecord.counting.rows.load.file import LoadedRows
from releaserecord.record.counted.evaluation import Development


def count_development(development: LoadedRows) -> Development:
    """What a record stores of them: how many rows were compared with the test."""
    return Development(checked=development.engine.value(f"SELECT count(*) FROM {development.kept_rows}"))
